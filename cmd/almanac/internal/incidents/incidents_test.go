package incidents_test

import (
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/incidents"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/render/comment"
)

func numbers(issues []gh.Issue) []int {
	return collect.Map(issues, func(issue gh.Issue) int { return issue.Number })
}

func TestOnlyOurOpenIssuesThatStartWithTheMarkerCount(t *testing.T) {
	hub := cmdtest.Serve(t, cmdtest.NewWorld())
	s := cmdtest.NewSandbox(t, hub)
	verdicts := &s.WS.Config.Verdicts
	labels := []string{incidents.Label(verdicts)}
	hub.Issues = []*fakehub.Issue{
		{Number: 1, User: fakehub.Bot, Labels: labels, Body: comment.IncidentMarker + "\nred"},
		{Number: 2, User: fakehub.Bot, Labels: labels, Body: comment.IncidentMarker, Closed: cmdtest.Now},
		{Number: 3, User: "visitor", Labels: labels, Body: comment.IncidentMarker},
		{Number: 4, User: fakehub.Bot, Labels: labels, Body: "A test said " + comment.IncidentMarker},
		{Number: 5, User: fakehub.Bot, Labels: labels, Body: comment.EscalationKey("nightly.yml")},
		{Number: 6, User: fakehub.Bot, Labels: labels, Body: comment.EscalationKey("nightly.yml.old")},
	}
	open, err := incidents.ListOpen(t.Context(), s.Client(), verdicts)
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the default branch's", numbers(open.OfDefaultBranch()), []int{1})
	cmdtest.Equal(t, "the nightly's", numbers(open.OfNightly("nightly.yml")), []int{5})
}
