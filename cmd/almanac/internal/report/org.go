package report

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/org"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/collector"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/render"
)

// notJudged is what the organisation's page says of a repository whose history could not be read.
const notJudged = "Its history could not be read."

// Whole is the answer to a question about an organisation.
type Whole struct {
	Record *org.Record
	// BrokenLimits has the alerts of severity error. Each subject begins with its repository.
	BrokenLimits []alert.Alert
	// Failure says which repositories could not be judged or written, or is nil. Each has a row all the same.
	Failure error
}

// View presents the organisation's own page.
func (w *Whole) View(ws *workspace.Workspace) *render.OrgSite {
	return &render.OrgSite{Record: w.Record, URL: ws.SiteURL()}
}

// part is one repository on its way into a Whole. Its record is not kept, as there may be a thousand.
type part struct {
	Member
	// shown is set unless the repository must be left out, even by name and in totals.
	shown bool

	row          org.Repo
	brokenLimits []alert.Alert
	failure      error
}

// survey is a question about an organisation, ready to be answered.
type survey struct {
	ws       *workspace.Workspace
	store    *data.Store
	question Question
	query    org.Query
	parts    []*part
}

// newSurvey finds the repositories, and every mistake in the question that all of them would meet.
func newSurvey(ctx context.Context, ws *workspace.Workspace, store *data.Store, q Question) (*survey, error) {
	if err := q.CheckForOrg(ws); err != nil {
		return nil, err
	}
	window, err := q.Window.Span(q.Now, clock.Defaults{Until: q.Now, Length: usualLength})
	if err != nil {
		return nil, err
	}
	members, err := Members(ctx, ws, store)
	if err != nil {
		return nil, err
	}
	collector.Use(collector.Roomy)
	s := &survey{ws: ws, store: store, question: q}
	s.query = org.Query{Name: ws.Org(), Version: ws.Version, Now: q.Now, Window: window}
	for _, member := range members {
		mayBeShown := !q.Public || privacy.MayPublish(member.WS.Config, member.State)
		s.parts = append(s.parts, &part{Member: member, shown: mayBeShown && !member.discreet})
	}
	NoteUnmatchedOverrides(ws, store)
	return s, nil
}

// CheckForOrg refuses a question that only one repository can answer, or that none can.
func (q Question) CheckForOrg(ws *workspace.Workspace) error {
	if q.Pin != "" {
		return fault.Usagef("a pin is of one repository; give --repo %s/NAME", ws.Org())
	}
	if q.Baseline != "" {
		if _, err := clock.Baseline(q.Baseline, q.Now); err != nil {
			return err
		}
	}
	if len(q.Settings) == 0 {
		return nil
	}
	changed, err := ws.ReadConfig("")
	if err != nil {
		return err
	}
	return fault.AsUsage(changed.Set(q.Settings...))
}

// ReadOrg opens the store, and answers a question about an organisation with no site.
func ReadOrg(ctx context.Context, ws *workspace.Workspace, q Question) (*Whole, error) {
	store, err := ws.OpenStore()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	s, err := newSurvey(ctx, ws, store, q)
	if err != nil {
		return nil, err
	}
	parallel.Do(s.rows(), func(p *part) { s.judge(ctx, p).keep() })
	return s.whole(), ctx.Err()
}

// rows is the parts that the organisation's page has a row for.
func (s *survey) rows() []*part {
	return collect.Filter(s.parts, func(p *part) bool { return p.shown && !p.Retired() })
}

// judgement is a repository's record, or why it has none.
type judgement struct {
	of     *part
	record *analyze.Record
	err    error
}

// judge answers the question for one repository. It prints nothing, as that would be said for each of them.
func (s *survey) judge(ctx context.Context, p *part) judgement {
	if err := ctx.Err(); err != nil {
		return judgement{of: p, err: err}
	}
	q := s.question
	q.withoutLogText = privacy.SiteWithholdsLogs(p.WS.Config, p.State)
	record, err := Judge(ctx, p.WS.Silenced(), s.store, q)
	return judgement{of: p, record: record, err: err}
}

// keep gives the part what the organisation's page needs.
func (j judgement) keep() {
	p := j.of
	if j.err != nil {
		p.fail(j.err)
		p.row = org.Unjudged(p.State, notJudged)
		return
	}
	p.row = org.Summarise(j.record, p.State)
	p.brokenLimits = brokenLimits(j.record)
	for i := range p.brokenLimits {
		p.brokenLimits[i].Subject = p.Name + ": " + p.brokenLimits[i].Subject
	}
}

// fail adds a failure. It does nothing for nil.
func (p *part) fail(err error) { p.failure = errors.Join(p.failure, p.Blame(err)) }

// whole puts together the parts that are shown, and the failures of all.
func (s *survey) whole() *Whole {
	rows := s.rows()
	whole := &Whole{
		Record:  org.Build(s.query, collect.Map(rows, func(p *part) org.Repo { return p.row })),
		Failure: JoinDistinct(collect.Map(s.parts, func(p *part) error { return p.failure })),
	}
	for _, p := range rows {
		whole.BrokenLimits = append(whole.BrokenLimits, p.brokenLimits...)
	}
	s.tellWhatIsLeftOut()
	return whole
}

func (s *survey) tellWhatIsLeftOut() {
	if slices.ContainsFunc(s.parts, func(p *part) bool { return !p.shown && !p.Retired() }) {
		note := "Note: private repositories are left out, as this may be public."
		if !workspace.InWorkflow() {
			note += " `almanac report --since 30d` writes a site with them all, which is never published."
		}
		s.ws.Logf("%s", note)
	}
	if damage := s.store.Damage(); len(damage) > 0 {
		s.ws.Logf("Warning: the report goes without some damaged files, which `almanac store verify` names; " +
			"`almanac store pull` or `harvest` mends what it can.")
	}
}

// Check is Check for an organisation. A repository that could not be judged fails it, but is no violation.
func (w *Whole) Check(ws *workspace.Workspace) error {
	return cmp.Or(checkLimits(ws.Console, w.BrokenLimits), w.Failure)
}
