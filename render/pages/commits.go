package pages

// This file holds the cells that name commits.

import (
	"cmp"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

const longestTitle = 120 // bytes

// isSHA reports whether text is hexadecimal, and so has a place in an address.
func isSHA(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdef") == "" }

// commit links to a commit. It is Unknown for an empty SHA.
func (l layout) commit(sha string) doc.Cell {
	if sha == "" {
		return doc.Text(doc.Unknown)
	}
	cell := doc.Name(words.Short(sha))
	if !isSHA(sha) {
		return cell
	}
	return cell.To(l.github("/commit/%s", sha))
}

func (l layout) titledCommit(sha, title string) doc.Cell {
	return l.commit(sha).With(clean.Cut(title, longestTitle))
}

// suspects lists the commits that may have caused something, each with its title and pull request.
// total counts them all, and can be more than are given.
func (l layout) suspects(commits []history.Commit, total int) doc.Cell {
	cell := doc.List(collect.Map(commits, l.suspect)...)
	if later := total - len(commits); later > 0 {
		return cell.With("and " + words.Count(later, "later commit"))
	}
	return cell
}

func (l layout) suspect(c history.Commit) doc.Line {
	line := doc.Line{l.commit(c.SHA)}
	if title := cmp.Or(c.PullTitle, c.Title); title != "" {
		line = append(line, doc.Text(clean.Cut(title, longestTitle)))
	}
	if c.Pull != 0 {
		line = append(line, l.issue(c.Pull))
	}
	return line
}

// suspectsAfter lists the commits that may have broken a job since its last success.
func (l layout) suspectsAfter(lastGreenSHA *string, commits []history.Commit) doc.Cell {
	if lastGreenSHA == nil {
		return doc.Text(doc.Unknown).With("no earlier success is known")
	}
	cell := l.suspects(commits, len(commits))
	if len(commits) < 2 {
		return cell
	}
	firstRed := commits[len(commits)-1].SHA
	if l.RepoURL != "" && isSHA(*lastGreenSHA) && isSHA(firstRed) {
		compare := doc.Text("Compare on GitHub").To(l.github("/compare/%s...%s", *lastGreenSHA, firstRed))
		cell.Lines = append([]doc.Line{{doc.Text("One of " + words.Int(len(commits)) + "."), compare}}, cell.Lines...)
	}
	return cell
}
