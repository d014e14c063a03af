package shakenfist

import (
	"slices"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/config"
)

// GateVariable is the environment variable that can turn off the gate of `ci headroom`.
const GateVariable = "CI_HEADROOM_GATE"

var offWords = []string{"0", "false", "no", "off"}

// whyGateIsOff names the setting that keeps the gate from failing this job. It is empty if none does.
func (h *Headroom) whyGateIsOff() string {
	if setting := strings.TrimSpace(h.GateSetting); slices.Contains(offWords, strings.ToLower(setting)) {
		return GateVariable + " is " + setting
	}
	entries := h.ownEntries()
	if len(entries) > 0 && collect.Count(entries, config.Bundle.Disarmed) == len(entries) {
		return "gate_armed is false for " + entries[0].Job
	}
	return ""
}

// ownEntries lists the entries of headroom.bundle that may be this job's. Unless the bundle is named, those are the
// ones that fit the most of what is known: the job's key, and the label as a job, an artifact or a topology.
func (h *Headroom) ownEntries() []config.Bundle {
	if h.Bundle != "" {
		if entry := h.Config.BundleFor(h.Bundle); entry != nil {
			return []config.Bundle{*entry}
		}
		return nil
	}
	var own []config.Bundle
	best := 1
	for _, entry := range h.Config.Bundles {
		clues := h.cluesFor(entry)
		if clues > best {
			own = nil
			best = clues
		}
		if clues == best {
			own = append(own, entry)
		}
	}
	return own
}

func (h *Headroom) cluesFor(entry config.Bundle) int {
	namesJob := func(name string) bool { return name != "" && (name == entry.Job || name == entry.GitHubJob) }
	clues := 0
	if namesJob(h.Job) {
		clues++
	}
	if namesJob(h.Label) || h.Label == string(entry.Artifact) {
		clues++
	}
	if h.Label != "" && h.Label == entry.Topology {
		clues++
	}
	return clues
}
