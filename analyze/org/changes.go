package org

import (
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Changes is what began and what ended in the 24 hours before the present.
type Changes struct {
	Since    utc.Time `json:"since"`
	New      []News   `json:"new"` // errors first
	Resolved []News   `json:"resolved"`
	// NewShared has the ids of the shared causes whose latest spell began in that time.
	NewShared []string `json:"new_shared_causes"`
}

// News is the alerts of one rule that began, or that ended, in one repository.
type News struct {
	Repo     string         `json:"repo"`
	Rule     alert.Rule     `json:"rule"`
	Severity alert.Severity `json:"severity"`
	Alerts   int            `json:"alerts"`
	// Subject and Message are those of the first.
	Subject string `json:"subject"`
	Message string `json:"message"`

	resolved bool
}

func newsOf(record *analyze.Record) []News {
	var all []News
	add := func(alerts alert.List, resolved bool) {
		byRule := groupBy(alerts, func(a alert.Alert) alert.Rule { return a.Rule })
		for _, rule := range collect.SortedKeys(byRule) {
			first := byRule[rule][0]
			all = append(all, News{
				Repo:     record.Repo,
				Rule:     rule,
				Severity: first.Severity,
				Alerts:   len(byRule[rule]),
				Subject:  strings.Clone(first.Subject),
				Message:  strings.Clone(first.Message),
				resolved: resolved,
			})
		}
	}
	add(record.Changes.New, false)
	add(record.Changes.Resolved, true)
	return all
}

func changesOf(repos []Repo, shared []*Shared, present utc.Time) Changes {
	c := Changes{Since: present - utc.Day}
	for _, repo := range repos {
		for _, news := range repo.news {
			if news.resolved {
				c.Resolved = append(c.Resolved, news)
			} else {
				c.New = append(c.New, news)
			}
		}
	}
	errorsFirst := func(a, b News) int {
		return trueFirst(a.Severity == alert.Error, b.Severity == alert.Error)
	}
	slices.SortStableFunc(c.New, errorsFirst)
	slices.SortStableFunc(c.Resolved, errorsFirst)
	for _, s := range shared {
		if s.Latest().Since > c.Since {
			c.NewShared = append(c.NewShared, s.ID)
		}
	}
	return c
}

// CountAlerts is how many alerts some news stands for.
func CountAlerts(all []News) int {
	count := 0
	for _, news := range all {
		count += news.Alerts
	}
	return count
}
