package ci

import (
	"context"
	"fmt"
	"slices"

	"almanac/analyze/verdict"
	"almanac/cmd/almanac/internal/incidents"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/render/comment"
)

// defaultBranch gets its verdicts in an incident: an issue that is opened when it turns red.
type defaultBranch struct{ *Verdict }

func (b defaultBranch) read(ctx context.Context) (*comment.Evidence, error) {
	repo, err := b.Client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	branch := repo.DefaultBranch
	sha, err := b.Client.Tip(ctx, branch)
	if err != nil {
		return nil, err
	}
	triggers, err := b.triggers(pushEvent)
	if err != nil {
		return nil, err
	}
	tip := head{
		repo:        repo.FullName,
		sha:         sha,
		anyWorkflow: len(triggers) == 0,
		event:       pushEvent,
		owns:        func(run *gh.Run) bool { return run.Branch == branch && !run.Fork() },
	}
	for _, workflow := range collect.SortedKeys(triggers) {
		trigger := triggers[workflow]
		if !trigger.AdmitsBranch(branch) || !verdict.Counts(workflow, &b.Config.Verdicts) {
			continue
		}
		tip.required = append(tip.required, workflow)
		if trigger.HasPaths() { // which paths the push changed is not known
			tip.conditional = append(tip.conditional, workflow)
		}
	}
	return b.gather(ctx, tip)
}

// plan opens an incident for red alone, and keeps an open one up to date. Closing it is left to people.
func (b defaultBranch) plan(ctx context.Context, evidence *comment.Evidence, text string) (write, error) {
	open, err := incidents.ListOpen(ctx, b.Client, &b.Config.Verdicts)
	if err != nil {
		return nil, err
	}
	found := open.OfDefaultBranch()
	switch {
	case len(found) > 1:
		return nil, fmt.Errorf(
			"incidents #%d and #%d are both open; close all but one",
			found[0].Number,
			found[1].Number,
		)
	case len(found) == 1:
		return b.planUpdate(ctx, found[0], evidence, text)
	case evidence.State == verdict.Red:
		return newIncident{
			title:  "The default branch is red at " + evidence.Head[:12],
			body:   comment.IncidentMarker + "\n" + text,
			labels: b.Config.Verdicts.IncidentLabels,
		}, nil
	default:
		return nil, nil
	}
}

func (b defaultBranch) planUpdate(
	ctx context.Context, incident gh.Issue, evidence *comment.Evidence, text string,
) (write, error) {
	comments, err := b.Client.Comments(ctx, incident.Number)
	if err != nil {
		return nil, err
	}
	if lastFingerprint(incident, comments) == evidence.Fingerprint() {
		return nil, nil
	}
	return incidentComment{incident: incident.Number, body: text}, nil
}

// lastFingerprint is that of the newest verdict which almanac gave in an incident.
func lastFingerprint(incident gh.Issue, comments []gh.Post) string {
	for _, post := range slices.Backward(comments) {
		if fingerprint := comment.FingerprintIn(post.Body); post.Ours && fingerprint != "" {
			return fingerprint
		}
	}
	return comment.FingerprintIn(incident.Body)
}

type newIncident struct {
	title  string
	body   string
	labels []string
}

func (i newIncident) apply(ctx context.Context, client *gh.Client) error {
	_, err := client.OpenIssue(ctx, i.title, i.body, i.labels)
	return err
}

type incidentComment struct {
	incident int
	body     string
}

// apply refuses an incident that has been closed since the plan, where nobody would see the comment.
func (c incidentComment) apply(ctx context.Context, client *gh.Client) error {
	incident, err := client.Issue(ctx, c.incident)
	if err != nil {
		return err
	}
	if !incident.Open {
		return fmt.Errorf("incident #%d was closed meanwhile; run this step again", c.incident)
	}
	return client.Comment(ctx, c.incident, c.body)
}
