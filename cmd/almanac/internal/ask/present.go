package ask

import (
	"cmp"
	"context"
	"fmt"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/locate"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/render/terminal"
)

// prepare finds the store and the repository that a person most likely means, and returns the usual question.
func prepare(ctx context.Context, ws *workspace.Workspace) (report.Question, error) {
	now, err := ws.Now()
	if err != nil {
		return report.Question{}, err
	}
	ws.PreferCheckoutsStore()
	storage.PullIfOld(ctx, ws, now)
	locate.Org(ctx, ws)
	if err := locate.OnlyRepo(ctx, ws); err != nil {
		return report.Question{}, err
	}
	return report.Question{Now: now, Window: ws.Flags.Window}, nil
}

// Status says how things stand.
func Status(ctx context.Context, ws *workspace.Workspace) error {
	question, err := prepare(ctx, ws)
	if err != nil {
		return err
	}
	if ws.Org() != "" {
		whole, err := report.ReadOrg(ctx, ws, question)
		if err != nil {
			return err
		}
		return cmp.Or(ws.Result(whole.Record, terminal.OrgStatus(whole.Record)), whole.Failure)
	}
	record, err := report.Read(ctx, ws, question)
	if err != nil {
		return err
	}
	status := record.Status()
	return ws.Result(status, terminal.Status(status))
}

// Test tells the story of the test that fits a name best. If several fit as well, it lists them and fails.
func Test(ctx context.Context, ws *workspace.Workspace, name string) error {
	story, err := readStory(ctx, ws, name)
	if err != nil {
		return err
	}
	if len(story.Matches) == 0 {
		return fmt.Errorf(
			"no report or log in the store names a test like %q, up to %s",
			name,
			story.Window.Until.Date(),
		)
	}
	if err := ws.Result(story, terminal.Test(story)); err != nil {
		return err
	}
	if story.Test == nil {
		return fault.Usagef("%q fits more than one test; give more of its id", name)
	}
	return nil
}

func readStory(ctx context.Context, ws *workspace.Workspace, name string) (*analyze.TestStory, error) {
	question, err := prepare(ctx, ws)
	if err != nil {
		return nil, err
	}
	store, err := ws.OpenStore()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	if ws.Org() != "" {
		return tellInOrg(ctx, ws, store, question, name)
	}
	return tell(ctx, ws, store, question, name)
}

func tell(
	ctx context.Context, ws *workspace.Workspace, store *data.Store, question report.Question, name string,
) (*analyze.TestStory, error) {
	var story *analyze.TestStory
	err := report.AroundDamage(ws, store, func() error {
		repo, query, err := report.Prepare(ctx, ws, store, question)
		if err == nil {
			story, err = analyze.TellTest(repo, repo.State, ws.Config, query, name)
		}
		return err
	})
	return story, err
}
