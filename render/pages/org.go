package pages

// The files named org* lay out the page of an organisation.

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/org"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// The ids of the sections that are linked to.
const (
	reposID     = "repositories"
	orgFixesID  = "fix-first"
	sharedID    = "shared-causes"
	orgNewsID   = "changed-alerts"
	orgCostID   = "cost-by-repository"
	orgSavingID = "savings"
)

// orgLayout is an organisation's record, with a method for each of its sections.
type orgLayout struct {
	*org.Record
	repos  map[string]*org.Repo   // by OWNER/NAME
	shared map[string]*org.Shared // by id
}

func newOrgLayout(record *org.Record) orgLayout {
	l := orgLayout{Record: record, repos: map[string]*org.Repo{}, shared: map[string]*org.Shared{}}
	for i := range record.Repos {
		l.repos[record.Repos[i].Name] = &record.Repos[i]
	}
	for _, s := range record.Shared {
		l.shared[s.ID] = s
	}
	return l
}

// Org lays out an organisation's page.
func Org(record *org.Record) doc.Page {
	l := newOrgLayout(record)
	health := DescribeOrg(record)
	tiles := []doc.Tile{l.attentionTile(), l.redBranchesTile(), l.pullRateTile()}
	sections := []doc.Section{l.reposSection(), l.fixesSection(), l.sharedSection(), l.newsSection()}
	return doc.Page{
		Path:     OverviewPath,
		Title:    "All repositories",
		Lead:     health.Sentence,
		Tone:     health.Tone,
		Tiles:    filledTiles(append(tiles, l.costTiles()...)...),
		Sections: append(sections, l.costSections()...),
	}
}

// OrgSummary is the same page with only its chief tables, and only their first rows.
func OrgSummary(record *org.Record) doc.Page {
	chief := []string{reposID, orgFixesID, sharedID, orgNewsID, orgSavingID}
	page := Org(record)
	page.Sections = collect.Filter(page.Sections, func(s doc.Section) bool { return slices.Contains(chief, s.ID) })
	for i := range page.Sections {
		page.Sections[i].Length = doc.Folded
	}
	return page
}

// OrgMenu has an entry for each of the chief sections that an organisation's page shows.
func OrgMenu(page *doc.Page) []doc.Page {
	titles := map[string]string{
		reposID:     "Repositories",
		orgFixesID:  "Fix first",
		sharedID:    "Shared causes",
		orgNewsID:   "Since yesterday",
		orgCostID:   "Cost",
		orgSavingID: "Savings",
	}
	var menu []doc.Page
	for _, section := range page.Sections {
		if title, isChief := titles[section.ID]; isChief && page.Shows(&section) {
			menu = append(menu, doc.Page{Path: "#" + section.ID, Title: title})
		}
	}
	return menu
}

// DescribeOrg says in a sentence how an organisation's CI stands.
func DescribeOrg(record *org.Record) HealthText {
	h := &record.Headline
	all := words.Count(len(record.Repos), "repository")
	attention, unknown := h.States[org.Attention], h.States[org.Unknown]
	text := HealthText{Word: string(h.Health), Tone: doc.Muted}
	switch {
	case len(record.Repos) == 0:
		text.Sentence = "There is no repository to report on."
	case h.Health == analyze.Attention:
		where := words.Int(attention) + " of " + all
		text.Sentence = "CI needs attention in " + where + ": " + orgTroubles(record) + "."
		text.Tone = doc.Warn
		if h.Errors+h.RedBranches > 0 {
			text.Tone = doc.Bad
		}
	case h.Health == analyze.Healthy:
		text.Sentence = "CI is healthy wherever it runs: no limit is broken, and nothing warns."
		text.Tone = doc.Good
	case unknown == 0:
		text.Sentence = "No repository has a run in this window."
	case h.States[org.Healthy] == 0: // that there is no alert then says nothing
	default:
		text.Sentence = "No repository has an alert."
	}
	if unknown > 0 {
		notKnown := fmt.Sprintf("It is not known how CI stands in %s of %s.", words.Int(unknown), all)
		text.Sentence = strings.TrimSpace(text.Sentence + " " + notKnown)
	}
	return text
}

func orgTroubles(record *org.Record) string {
	h := &record.Headline
	var clauses []string
	if h.RedBranches > 0 {
		clauses = append(clauses, words.Count(h.RedBranches, "default branch")+" "+isOrAre(h.RedBranches)+" red")
	}
	return inProse(append(clauses, troubles(&analyze.Headline{Errors: h.Errors, Warnings: h.Warnings})...))
}

func anchorOf(id string) string { return OverviewPath + "#" + id }

func (l orgLayout) attentionTile() doc.Tile {
	if len(l.Repos) == 0 {
		return doc.Tile{}
	}
	cell := doc.Int(l.Headline.States[org.Attention]).With("of " + words.Count(len(l.Repos), "repository"))
	if unknown := l.Headline.States[org.Unknown]; unknown > 0 {
		cell = cell.AtLeast().With(cell.Detail + "; " + words.Int(unknown) + " not known")
	}
	cell = cell.To(anchorOf(reposID))
	switch {
	case cell.Value > 0:
		cell = cell.Toned(doc.Warn).To(doc.SearchLink(OverviewPath, reposID, "state:attention"))
	case l.Headline.Health == analyze.Healthy:
		cell = cell.Toned(doc.Good)
	}
	return cell.Tile("Need attention").Meaning("The repositories that have an alert.")
}

func (l orgLayout) redBranchesTile() doc.Tile {
	h := &l.Headline
	if h.KnownBranches == 0 {
		return doc.Tile{}
	}
	cell := countOfProblems(h.RedBranches, doc.Bad).With("of " + words.Int(h.KnownBranches) + " that are known")
	return cell.To(anchorOf(reposID)).Tile("Red default branches").
		Meaning("A default branch is red while one of its jobs is failing. " + failingMeaning)
}

func (l orgLayout) pullRateTile() doc.Tile {
	pulls := l.Headline.PullRate
	if pulls.N == 0 {
		return doc.Tile{}
	}
	return doc.Percent(pulls.Value).With("of " + words.Count(pulls.N, "commit")).Tile("PRs green at first attempt").
		Meaning(pullRateMeaning + " All repositories' commits are counted together.")
}

// within is the address of a page of a repository's site, or "" if it has no site.
func (l orgLayout) within(repo, page string) string {
	if r := l.repos[repo]; r != nil && r.Site != "" {
		return r.Site + page
	}
	return ""
}

// repoName links a repository's name, without its owner, to a page of its site.
func (l orgLayout) repoName(repo, page string) doc.Cell {
	return doc.Name(path.Base(repo)).To(l.within(repo, page))
}
