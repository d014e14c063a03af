package main

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"almanac/analyze"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/git"
	"almanac/internal/utc"
	"almanac/render"
	"almanac/site"
)

// lastPush is how long a night that was told to stop may spend on saving what it fetched.
const lastPush = time.Minute

func (a *app) runCommand() *cobra.Command {
	var limits budgetFlags
	var pin string
	c := &cobra.Command{
		Use: "run", Short: "Do a whole night: pull, harvest, push, report, publish and notify", Args: arguments(0, 0),
		Long: "Do a whole night. With a remote, the store is pulled first and pushed after the harvest, even one that\n" +
			"stopped part-way. Publishing and notifying happen if the configuration enables them.\n" +
			"--since and --until choose the window of the pin if there is one, and otherwise of the site.",
		Example: "  almanac run --remote origin --max-time 2h",
		RunE:    func(c *cobra.Command, _ []string) error { return a.runNight(c.Context(), limits, pin) },
	}
	limits.add(c.Flags())
	c.Flags().StringVar(&pin, "pin", "", "also freeze a report for ever, at reports/`NAME`/")
	return c
}

// night is one `run`.
type night struct {
	*app
	cfg    *config.Config
	client *gh.Client
	budget gh.Budget
	remote *git.Remote // nil if the store stays here
	asked  question
	store  *data.Writer
}

// prepareNight finds every mistake that can be found before any work is done.
func (a *app) prepareNight(ctx context.Context, limits budgetFlags, pin string) (n *night, err error) {
	n = &night{app: a, asked: question{since: a.since, until: a.until, pin: pin}}
	if n.cfg, err = a.config(); err != nil {
		return nil, err
	}
	if n.asked.now, err = a.now(); err != nil {
		return nil, err
	}
	if _, err = parseWindow(a.since, a.until, n.asked.now, n.asked.now, utc.Day); err != nil {
		return nil, err
	}
	if pin != "" {
		if err = site.CheckPinName(pin); err != nil {
			return nil, asUsage(err)
		}
	}
	if a.hasRemote(n.cfg) || n.cfg.Publish.Enabled {
		remote, err := a.remote(ctx, n.cfg)
		if n.remote = &remote; err != nil {
			return nil, err
		}
	}
	if n.budget, err = limits.start(n.cfg); err != nil {
		return nil, err
	}
	n.client, err = a.client(ctx, n.cfg, n.budget)
	return n, err
}

func (a *app) runNight(ctx context.Context, limits budgetFlags, pin string) error {
	n, err := a.prepareNight(ctx, limits, pin)
	if err != nil {
		return err
	}
	return a.writing(ctx, "run", func(store *data.Writer) error {
		n.store = store
		return n.run(ctx)
	})
}

func (n *night) run(ctx context.Context) error {
	if n.remote != nil {
		if err := n.pull(ctx, n.store, *n.remote, n.cfg); err != nil {
			return err
		}
	}
	stopped := n.harvest(ctx, n.client, n.store, harvest.Options{Config: n.cfg, Window: utc.Always, Now: n.asked.now}, n.budget.Deadline)
	if n.store.Repo(n.client.Repo()).DefaultBranch == "" { // there is nothing to save or to show
		return stopped
	}
	// What was fetched is saved first, and even if the night has been told to stop.
	saving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastPush, cancel) })()
	err := n.save(saving)
	if err == nil && ctx.Err() == nil {
		err = n.present(ctx)
	}
	if err != nil && errors.Is(stopped, errResumable) { // a failure must not pass for a budget
		n.logf("%v", stopped)
		return err
	}
	return errors.Join(stopped, err)
}

func (n *night) save(ctx context.Context) error {
	if n.remote == nil {
		return nil
	}
	return n.push(ctx, n.store, *n.remote, n.cfg)
}

// present reports, and then does all of pinning, notifying and publishing that it can.
func (n *night) present(ctx context.Context) error {
	var failures []error
	shown, usual := n.asked, question{now: n.asked.now}
	if n.asked.pin != "" {
		_, err := n.pin(ctx, n.cfg, n.store, &n.asked)
		failures, shown = append(failures, err), usual
	}
	record, err := n.judge(ctx, n.cfg, n.store.Store, &shown)
	if err != nil {
		return err
	}
	// An ad-hoc window says nothing about tonight.
	if shown.since == "" && shown.until == "" {
		if n.cfg.Notify.Enabled {
			failures = append(failures, n.notify(ctx, n.cfg, n.store, record, true))
			record.Flakes.LinkIssues(n.store.Repo(record.Repo).Issues)
		}
		failures = append(failures, n.keepSnapshot(record))
	}
	if err := n.save(ctx); err != nil { // a pin is not published before it is safe
		return errors.Join(append(failures, err)...)
	}
	n.step().Summary((&render.Site{Record: record, URL: siteURL(n.cfg)}).Summary())
	if err = n.writeSite(n.store.Store, n.cfg, record); err == nil && n.cfg.Publish.Enabled {
		err = n.publish(ctx, n.cfg)
	}
	return errors.Join(append(failures, err)...)
}

func (n *night) keepSnapshot(record *analyze.Record) error {
	s, err := siteOf(n.store.Store, n.cfg, record)
	if err != nil {
		return err
	}
	var snapshot bytes.Buffer
	if err := analyze.WriteJSON(&snapshot, s.Tonight(), false); err != nil {
		return err
	}
	return site.KeepNight(n.store, record.Repo, record.Generated, snapshot.Bytes())
}
