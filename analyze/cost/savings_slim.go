package cost

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/words"
)

// moveToSlim proposes GitHub's one-core runner for the short jobs that pay for a larger Linux one. Even at half the
// speed they would be billed one minute, so it saves dollars and no minutes.
func (w *workflow) moveToSlim(short map[string]bool) []proposal {
	if len(short) == 0 {
		return nil
	}
	slim := findListed([]string{slimLabel})
	cutsOf := map[string][]cut{}
	// newest tells how each job is set up today.
	newest := map[string]ranJob{}
	needsDocker := map[string]bool{}
	for r, j := range w.runs.Within(w.view.Window).Jobs() {
		if !short[j.Name] || !j.Ran() {
			continue
		}
		newest[j.Name] = ranJob{run: r, job: j}
		if slices.ContainsFunc(j.Steps, preparesDocker) {
			needsDocker[j.Name] = true
		}
		rate := w.meter.rateOf(r, j)
		if w.view.Counts(r) && isPaidLinux(rate) && billedMinutes(lengthOf(j)) == 1 {
			cutsOf[j.Name] = append(cutsOf[j.Name], cut{run: r, job: j, discount: rate.dollars - slim.dollars})
		}
	}
	var names []string
	var cuts []cut
	for _, name := range collect.SortedKeys(cutsOf) {
		last := newest[name]
		if !needsDocker[name] && isPaidLinux(w.meter.rateOf(last.run, last.job)) && !w.passedOftenSince(last.run) {
			names = append(names, name)
			cuts = append(cuts, cutsOf[name]...)
		}
	}
	if len(cuts) == 0 {
		return nil
	}
	sortCuts(cuts)
	return []proposal{{
		Saving: Saving{
			Kind:  SlimRunner,
			Title: "Give jobs that take seconds a smaller runner",
			Evidence: fmt.Sprintf("%s of a few seconds each paid for a minute of a full runner: %s.",
				words.Count(len(cuts), "job"), words.List(names, mostNamed)),
			Remedy: "Move them to the one-core runner, at a third of the price, unless they need Docker or a tool " +
				"that its smaller image lacks.",
			YAML: "runs-on: " + slimLabel,
		},
		cuts: cuts,
	}}
}

// isPaidLinux reports whether a rate is the list price of the standard x64 Linux runner.
func isPaidLinux(r *rate) bool {
	isOtherLinux := r.labels == slimLabel || strings.HasSuffix(r.labels, "-arm")
	return r.basis == ListPrice && strings.HasPrefix(r.labels, "ubuntu-") && !isOtherLinux
}

// preparesDocker reports whether a step is one that the runner adds for a container, a service or a Docker action.
func preparesDocker(step history.Step) bool {
	buildsAction := strings.HasPrefix(step.Name, "Build ") && strings.Contains(step.Name, "@")
	return step.Name == "Initialize containers" || strings.HasPrefix(step.Name, "Pull ") || buildsAction
}
