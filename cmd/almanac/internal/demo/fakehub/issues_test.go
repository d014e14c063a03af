package fakehub_test

import (
	"net/url"
	"slices"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/collect"
	"almanac/internal/gh"
)

func TestTheLifeOfAnIssue(t *testing.T) {
	v := serve(t, fakehub.World{})
	number := must(v.client.OpenIssue(t.Context(), "A flake", "First", []string{"flake"}))
	for _, c := range []struct {
		body     string
		state    gh.IssueState
		wantBody string
		wantOpen bool
	}{
		{body: "Second", state: gh.StateUnchanged, wantBody: "Second", wantOpen: true},
		{state: gh.StateClosed, wantBody: "Second", wantOpen: false},
		{body: "Third", state: gh.StateOpen, wantBody: "Third", wantOpen: true},
	} {
		if err := v.client.EditIssue(t.Context(), number, c.body, c.state); err != nil {
			t.Fatal(err)
		}
		got := must(v.client.Issue(t.Context(), number))
		if got.Body != c.wantBody || got.Open != c.wantOpen || !got.Ours {
			t.Errorf("after %+v: got %+v", c, got)
		}
		open := must(v.client.OurIssues(t.Context(), gh.StateOpen, []string{"flake", "other"}))
		if listed := len(open) == 1; listed != c.wantOpen {
			t.Errorf("after %+v: the open issues are %+v", c, open)
		}
	}
}

func TestAPullRequestHasCommentsAndIsNoIssue(t *testing.T) {
	v := serve(t, fakehub.World{Pulls: []*fakehub.Pull{{Number: 7, Created: start}}})
	v.hub.Do(func() { v.hub.Thread(7).Comments = []fakehub.Comment{{User: "stranger", Body: "Theirs"}} })

	if err := v.client.Comment(t.Context(), 7, "Ours"); err != nil {
		t.Fatal(err)
	}

	want := []gh.Post{{Body: "Theirs", Ours: false}, {Body: "Ours", Ours: true}}
	if got := must(v.client.Comments(t.Context(), 7)); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if issues := must(v.client.OurIssues(t.Context(), gh.StateAny, nil)); len(issues) > 0 {
		t.Errorf("the issues are %+v", issues)
	}
	if err := v.client.Comment(t.Context(), 8, "Lost"); !gh.IsGone(err) {
		t.Errorf("got %v for a comment on nothing", err)
	}
}

func TestListingsOfPullRequests(t *testing.T) {
	v := serve(t, fakehub.World{Pulls: []*fakehub.Pull{
		{Number: 1, Branch: "a", Created: start, Merged: start.Add(3 * time.Hour)},
		{Number: 2, Branch: "a", Created: start.Add(time.Hour), Fork: "stranger"},
		{Number: 3, Branch: "b", Created: start.Add(2 * time.Hour), Merged: start.Add(2 * day)},
		{Number: 4, Branch: "c", Created: start.Add(2 * day)},
	}})
	for _, c := range []struct {
		query url.Values
		want  []int
	}{
		{want: []int{3, 2}},
		{query: url.Values{"state": {"all"}}, want: []int{1, 3, 2}},
		{query: url.Values{"state": {"all"}, "head": {"acme:a"}}, want: []int{1}},
	} {
		var got []int
		err := v.client.Pulls(t.Context(), c.query, func(page []gh.Pull) bool {
			got = collect.Map(page, func(p gh.Pull) int { return p.Number })
			return true
		})
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v and %v, want %v", c.query, got, err, c.want)
		}
	}
}

func TestAPullRequestsLabelsAndFiles(t *testing.T) {
	planted := &fakehub.Pull{Number: 7, Created: start, Labels: []string{"ci"}, Files: []string{"a", "old>new"}}
	v := serve(t, fakehub.World{Pulls: []*fakehub.Pull{planted}})

	pull := must(v.client.Pull(t.Context(), 7))

	if got := pull.LabelNames(); !slices.Equal(got, planted.Labels) {
		t.Errorf("got the labels %v", got)
	}
	if got, want := must(
		v.client.ChangedPaths(t.Context(), pull),
	), []string{
		"a",
		"new",
		"old",
	}; !slices.Equal(
		got,
		want,
	) {
		t.Errorf("got the paths %v, want %v", got, want)
	}
}

func TestARunNamesItsPullRequestOnlyWhileThatIsOpen(t *testing.T) {
	run := push(1, 0)
	run.Pull = 7
	pull := &fakehub.Pull{Number: 7, Created: start, Merged: start.Add(2 * day)}
	v := serve(t, fakehub.World{Runs: []*fakehub.Run{run}, Pulls: []*fakehub.Pull{pull}})

	for clock, want := range map[time.Duration]int{day: 1, 2 * day: 0} {
		v.setClock(clock)
		if got := must(v.client.Run(t.Context(), 1, 0)).Pulls; len(got) != want {
			t.Errorf("after %s it names %d pull requests, want %d", clock, len(got), want)
		}
	}
}
