package fakehub_test

import (
	"errors"
	"io"
	"testing"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/gh"
)

func TestLogs(t *testing.T) {
	text := func() []byte { return []byte("the log") }
	for name, c := range map[string]struct {
		job     fakehub.Job
		want    string
		wantErr error
	}{
		"a log":         {job: fakehub.Job{Log: text}, want: "the log"},
		"expired":       {job: fakehub.Job{Log: text, LogExpired: true}, wantErr: gh.ErrNoLog},
		"no runner":     {job: fakehub.Job{Log: text, NoRunner: true}, wantErr: gh.ErrNoLog},
		"a lost runner": {wantErr: gh.ErrNoLog},
	} {
		t.Run(name, func(t *testing.T) {
			c.job.Conclusion = "failure"
			c.job.Completed = start
			attempt := &fakehub.Attempt{Started: start, Jobs: []*fakehub.Job{&c.job}}
			run := &fakehub.Run{ID: 1, Created: start, Attempts: []*fakehub.Attempt{attempt}}
			v := serve(t, fakehub.World{Runs: []*fakehub.Run{run}})
			job := must(v.client.Jobs(t.Context(), run.ID, gh.AllAttempts))[0]

			var got []byte
			err := v.client.ReadLog(t.Context(), job.ID, func(r io.Reader) (err error) {
				got, err = io.ReadAll(r)
				return err
			})

			if string(got) != c.want || !errors.Is(err, c.wantErr) || v.hub.Leaks != 0 {
				t.Errorf("got %q and %v, with %d leaks", got, err, v.hub.Leaks)
			}
		})
	}
}
