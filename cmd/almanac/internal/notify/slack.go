package notify

import (
	"context"
	"fmt"
	"os"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/slack"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/comment"
)

// WebhookVariable holds the address of a Slack webhook. That is a secret, so it has no flag and no key.
const WebhookVariable = "ALMANAC_SLACK_WEBHOOK"

// digestPeriod is the least time between two digests. It is under a week, as schedules drift.
const digestPeriod = 7*utc.Day - 4*utc.Hour

// planSlack tells what has changed since Slack was last told, and once a week sums up.
func (p *planner) planSlack(
	ctx context.Context, ws *workspace.Workspace, store *data.Store, record *analyze.Record,
) error {
	address := os.Getenv(WebhookVariable)
	if address == "" || record.Synthetic {
		return nil
	}
	webhook, err := slack.New(address)
	if err != nil {
		return fmt.Errorf("%s cannot be used: %w", WebhookVariable, err)
	}
	p.plan.webhook = webhook
	p.planNews(record)
	if p.now-p.plan.notified.DigestAt < digestPeriod {
		return nil
	}
	week, err := report.Judge(ctx, ws, store, report.Question{Now: p.now, Window: clock.Window{Since: "7d"}})
	if err != nil {
		return err
	}
	p.plan.add(change{
		action:  tellSlack,
		summary: "send Slack the weekly digest",
		body:    comment.SlackDigest(week, p.links),
		told:    func(notified *data.Notified) { notified.DigestAt = p.now },
	})
	return nil
}

func (p *planner) planNews(record *analyze.Record) {
	before := p.plan.notified
	changes, standing := record.News(collect.Map(before.Alerts, asAlert), before.NewsAt)
	if len(changes.New) == 0 && len(changes.Resolved) == 0 {
		return
	}
	p.plan.add(change{
		action: tellSlack,
		summary: fmt.Sprintf("tell Slack that %s began and %d ended",
			words.Count(len(changes.New), "problem"), len(changes.Resolved)),
		body: comment.SlackNews(record.Repo, changes, p.links),
		told: func(notified *data.Notified) {
			notified.NewsAt = p.now
			notified.Alerts = collect.Map(standing, asTold)
		},
	})
}

func asAlert(told data.ToldAlert) alert.Alert {
	return alert.Alert{ID: told.ID, Rule: alert.Rule(told.Rule), Subject: told.Subject, Detail: told.Detail}
}

func asTold(a alert.Alert) data.ToldAlert {
	return data.ToldAlert{ID: a.ID, Rule: string(a.Rule), Subject: a.Subject, Detail: a.Detail}
}
