package render

import (
	"encoding/xml"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

func readFeed(t *testing.T, site *Site) []atomEntry {
	t.Helper()
	text, err := site.feed()
	if err != nil {
		t.Fatal(err)
	}
	var feed atomFeed
	if err := xml.Unmarshal(text, &feed); err != nil {
		t.Fatal(err)
	}
	return feed.Entries
}

func entryIDs(t *testing.T, site *Site) []string {
	t.Helper()
	return collect.Map(readFeed(t, site), func(e atomEntry) string { return e.ID })
}

// nextDay keeps the site's night, and moves its record on by a day, on which the given alerts stand.
func nextDay(site *Site, alerts ...alert.Alert) {
	site.Nights = append(site.Nights, site.Tonight())
	site.Record.Generated += utc.Day
	site.Record.Alerts = nil
	for _, a := range alerts {
		site.Record.Alerts.Raise(a)
	}
}

func breaches(count int) []alert.Alert {
	alerts := make([]alert.Alert, count)
	for i := range alerts {
		alerts[i] = alert.Alert{Rule: alert.TestBreach, Subject: fmt.Sprint("test ", i), Since: someDay}
	}
	return alerts
}

func TestTheFeedAnnouncesEveryAlertOnce(t *testing.T) {
	site := emptySite()
	nextDay(site, breaches(500)...)
	want := collect.Map(site.Record.Alerts, func(a alert.Alert) string { return "urn:almanac:acme/widgets:" + a.ID })
	for day := range 3 {
		if diff := cmp.Diff(want, entryIDs(t, site)); diff != "" {
			t.Fatalf("after %d more days:\n%s", day, diff)
		}
		nextDay(site, breaches(500)...)
	}
}

func TestAnEntryKeepsItsIDWhenALaterNightStoresIt(t *testing.T) {
	site := emptySite()
	nextDay(site, breaches(1)...)
	byDay := entryIDs(t, site)
	site.Record.Generated += utc.Day
	nextDay(site, breaches(1)...)
	if diff := cmp.Diff(byDay, entryIDs(t, site)); diff != "" {
		t.Error(diff)
	}
}

func TestAProblemThatReturnsIsAnnouncedAgain(t *testing.T) {
	site := emptySite()
	nextDay(site, alert.Alert{Rule: alert.QueueWait, Subject: "gpu", Since: someDay})
	nextDay(site)
	nextDay(site, alert.Alert{Rule: alert.QueueWait, Subject: "gpu", Since: someDay + 3*utc.Day})
	if ids := entryIDs(t, site); len(ids) != 2 || ids[0] == ids[1] {
		t.Errorf("got %q, want two different ids", ids)
	}
}

func TestOnlyOldNightsLeaveALongFeed(t *testing.T) {
	site := emptySite()
	nextDay(site, alert.Alert{Rule: alert.Budget, Subject: "build", Since: someDay})
	nextDay(site, breaches(300)...)
	nextDay(site)
	if got := len(entryIDs(t, site)); got != 301 {
		t.Errorf("got %d entries, want all 301", got)
	}
	site.Record.Generated += feedLife
	if got := len(entryIDs(t, site)); got != 300 {
		t.Errorf("got %d entries, want the 300 of the newer night", got)
	}
}

func TestEntriesOfNightsWithoutIDsKeepTheirs(t *testing.T) {
	site := emptySite()
	old := alert.Alert{Rule: alert.TestBreach, Subject: "a::b"}
	site.Nights = []analyze.Night{{At: someDay, New: alert.List{old}}}
	want := []string{"urn:almanac:acme/widgets:2026-09-04:kp5yh829d"}
	if diff := cmp.Diff(want, entryIDs(t, site)); diff != "" {
		t.Error(diff)
	}
}

func TestTextStaysTextInTheFeed(t *testing.T) {
	site := emptySite()
	nextDay(site, alert.Alert{Rule: alert.TestBreach, Subject: awkward, Message: "]]>&\x00"})
	entry := readFeed(t, site)[0]
	if want := "error test-breach: " + awkward; entry.Title != want {
		t.Errorf("the title is %q, want %q", entry.Title, want)
	}
	if want := "]]>&\uFFFD"; entry.Summary != want {
		t.Errorf("the summary is %q, want %q", entry.Summary, want)
	}
}
