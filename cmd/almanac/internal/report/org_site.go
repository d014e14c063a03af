package report

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/internal/utc"
	"almanac/render/pages"
	"almanac/site"
)

// Visit is what a night does with a repository's record before its site is written. It may write to the store.
type Visit func(member *workspace.Workspace, record *analyze.Record) error

// WriteOrg opens the store, and writes the answer to a question about an organisation as a site.
func WriteOrg(ctx context.Context, ws *workspace.Workspace, q Question) (*Whole, error) {
	if err := errors.Join(CheckOut(ws), CheckPlaceFor(ws, q)); err != nil {
		return nil, err
	}
	store, err := ws.OpenStore()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	return WriteOrgSite(ctx, ws, store, q, nil)
}

// WriteOrgSite writes the site of each repository, and then the organisation's. With no error there is a new site,
// even if the result has a Failure. A visit, if there is one, also reaches the repositories that the site leaves out.
func WriteOrgSite(
	ctx context.Context, ws *workspace.Workspace, store *data.Store, q Question, visit Visit,
) (*Whole, error) {
	dir, err := folderFor(ws, q.IsAdHoc())
	if err != nil {
		return nil, err
	}
	placed := *ws
	placed.Flags.Out = dir
	q.ForSite = true
	q.Public = q.Public || !q.IsAdHoc() && ws.Config.Publish.IsSetUp()
	s, err := newSurvey(ctx, &placed, store, q)
	if err != nil {
		return nil, err
	}
	shelves := s.shelves()
	label := s.label(shelves)
	if err := site.BeginOrg(dir, label); err != nil {
		return nil, err
	}
	if visit == nil {
		parallel.Do(s.rows(), func(p *part) { s.writeMember(ctx, s.judge(ctx, p)) })
	} else {
		s.visitAndWriteMembers(ctx, visit)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, shelf := range shelves {
		shelf.of.fail(s.writePinsAlone(shelf.of, filepath.Join(dir, shelf.folder)))
	}
	whole := s.whole()
	files, err := whole.View(ws).Files()
	if err != nil {
		return nil, err
	}
	if err := site.Write(dir, label, files); err != nil {
		return nil, err
	}
	ws.Printf("The site is at %s", filepath.Join(dir, pages.OverviewPath))
	return whole, nil
}

func (s *survey) label(shelves []shelf) site.Label {
	label := site.Label{Org: s.ws.Org(), AdHoc: s.question.IsAdHoc(), Public: s.question.Public}
	for _, p := range s.rows() {
		label.Members = append(label.Members, site.MemberPath(p.Name))
	}
	for _, shelf := range shelves {
		label.Members = append(label.Members, shelf.folder)
	}
	return label
}

// visitAndWriteMembers takes one repository for each core at a time. Nothing reads the store while a visit may be
// writing to it, and the visits are in order of name.
func (s *survey) visitAndWriteMembers(ctx context.Context, visit Visit) {
	current := collect.Filter(s.parts, func(p *part) bool { return !p.Retired() })
	for some := range slices.Chunk(current, runtime.GOMAXPROCS(0)) {
		judgements := parallel.Map(some, func(p *part) judgement { return s.judge(ctx, p) })
		for _, j := range judgements {
			if j.err == nil && ctx.Err() == nil {
				j.of.fail(visit(j.of.WS, j.record))
			}
		}
		parallel.Do(judgements, func(j judgement) { s.writeMember(ctx, j) })
	}
}

// writeMember writes a repository's site if it is shown. A failure costs only itself.
func (s *survey) writeMember(ctx context.Context, j judgement) {
	j.keep()
	p := j.of
	if !p.shown || ctx.Err() != nil {
		return
	}
	err := j.err
	if err == nil {
		err = WriteSite(p.WS.Silenced(), s.store, Edition{Record: j.record, AdHoc: s.question.IsAdHoc()})
		p.fail(err)
	}
	if !IsWritten(err) {
		p.fail(s.writePinsAlone(p, p.WS.Flags.Out))
	}
}

// shelf is a folder of the site that has only a repository's pinned reports, because links to them must not break.
type shelf struct {
	of     *part
	folder string
}

// shelves has a folder for each retired repository that has pins, and for each former name of any that has.
func (s *survey) shelves() []shelf {
	var shelves []shelf
	for _, p := range s.parts {
		if !p.shown || len(site.PinNames(s.store, p.Name)) == 0 {
			continue
		}
		if p.Retired() {
			shelves = append(shelves, shelf{of: p, folder: site.MemberPath(p.Name)})
		}
		for _, name := range s.store.Repo(p.Name).FormerNames() {
			isStillItsOwn := s.store.Repo(name).Name == p.Name && !strings.EqualFold(name, p.Name)
			if isStillItsOwn && s.ws.IsOfOrg(name) {
				shelves = append(shelves, shelf{of: p, folder: site.MemberPath(name)})
			}
		}
	}
	return shelves
}

// writePinsAlone writes a repository's site with no report of today.
func (s *survey) writePinsAlone(p *part, dir string) error {
	label, err := site.NewLabel(s.store, p.Name)
	if err != nil {
		return err
	}
	label.AdHoc = s.question.IsAdHoc()
	past := readArchive(s.store, p.Name, nil)
	if privacy.SiteWithholdsLogs(p.WS.Config, p.State) {
		label.Withheld = past.withholdLogText()
	}
	label.QuotesLogs = slices.ContainsFunc(past.pins, pinQuotesLogs)
	files := site.Files{}
	for _, pin := range past.pins {
		pin.AddTo(files)
	}
	return errors.Join(site.Write(dir, label, files), past.unread)
}

// OrgIn names the organisation whose usual site is in --out, or is "".
func OrgIn(ws *workspace.Workspace) string {
	label, _ := site.ReadLabel(ws.Flags.Out) // a damaged label is nobody's
	if label.AdHoc {
		return ""
	}
	return label.Org
}

// rewriteOrg writes again the organisation's site that is in --out, for the same readers.
func rewriteOrg(ctx context.Context, ws *workspace.Workspace, store *data.Store, now utc.Time) error {
	label, err := site.ReadLabel(ws.Flags.Out)
	if err != nil {
		return err
	}
	whole, err := WriteOrgSite(ctx, ws.ForOrg(label.Org), store, Question{Now: now, Public: label.Public}, nil)
	if err == nil && whole.Failure != nil {
		return incompleteError{cause: whole.Failure}
	}
	return err
}
