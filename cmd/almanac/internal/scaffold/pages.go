package scaffold

import (
	"cmp"
	"strings"

	"almanac/internal/config"
)

// Pages is a way to get the site onto GitHub Pages.
type Pages string

const (
	// PagesIfSafe lets `init` choose a way that replaces nothing and shows nothing private.
	PagesIfSafe Pages = ""
	// PagesDeploy is GitHub's own deployment, which replaces the repository's whole site.
	PagesDeploy Pages = "deploy"
	// PagesBranch is the folder ci/ of a Pages branch.
	PagesBranch Pages = "branch"
	// PagesNone keeps each night's site as a workflow artifact.
	PagesNone Pages = "none"
)

// publishing is how the new workflow will publish.
type publishing struct {
	Pages Pages
	// Branch is for PagesBranch.
	Branch string
	// URL is where the site will be, or "" if that cannot be known.
	URL string
}

// choosePublishing also returns what the user has to know or do about it.
func choosePublishing(s *survey, options Options) (chosen publishing, advice []string) {
	asked := options.Pages
	chosen = publishing{Pages: asked, Branch: cmp.Or(s.site.branch, "gh-pages"), URL: pagesURL(s)}
	if asked == PagesIfSafe {
		way, why := safePages(s)
		chosen.Pages = way
		advice = append(advice, why)
	}
	if asked == PagesDeploy && s.repo.HasPages && !options.deploysAlready {
		advice = append(advice, "Warning: the first night will replace the repository's whole Pages site. "+
			"To keep that site, do not commit the workflow, and run init again with --upgrade --pages branch or none.")
	}
	if asked == PagesDeploy && s.enterpriseServer {
		advice = append(advice, "Warning: a deployment does not work on Enterprise Server. Use --pages branch.")
	}
	if asked == PagesBranch && s.branchWiper != "" {
		advice = append(advice, "Warning: each deployment by "+s.branchWiper+" replaces the whole branch, "+
			"and deletes the report until the next night. Make it keep the folder ci/.")
	}
	hasConsent := options.settings != nil && options.settings.Publish.MakePrivateDataPublic
	if chosen.Pages != PagesNone && !s.repo.Public() && options.org == "" && !hasConsent {
		advice = append(advice, "Publishing is refused until "+config.FileName+" has make_private_data_public = true.")
	}
	if asked != PagesIfSafe && !s.repo.HasPages {
		advice = append(advice, adviceOnSource(chosen)...)
	}
	if chosen.Pages == PagesBranch && chosen.URL != "" {
		chosen.URL = strings.TrimSuffix(chosen.URL, "/") + "/ci/"
	}
	return chosen, advice
}

// How to turn Pages on.
const (
	serveDeployments = "Under Settings, Pages, set the source to GitHub Actions."
	serveBranch      = "After the first night, under Settings, Pages, set the source to the branch "
)

// adviceOnSource is for a repository that has no Pages site yet.
func adviceOnSource(chosen publishing) []string {
	switch chosen.Pages {
	case PagesDeploy:
		return []string{serveDeployments}
	case PagesBranch:
		return []string{serveBranch + chosen.Branch + "."}
	case PagesIfSafe, PagesNone:
	}
	return nil
}

// safePages never publishes a private repository, and never replaces a site that exists.
func safePages(s *survey) (way Pages, advice string) {
	const artifactOnly = "so each night's site is only kept as a workflow artifact. "
	switch {
	case !s.repo.Public():
		return PagesNone, "The repository is private, and a Pages site is usually public, " + artifactOnly +
			"To publish it all the same, read almanac's docs/privacy.md, " +
			"and run init again with --upgrade --pages deploy."
	case s.site.branch != "" && s.branchWiper != "":
		return PagesNone, s.branchWiper + " replaces the whole of " + s.site.branch + " at each deployment, " +
			artifactOnly + "Make it keep the folder ci/, and run init again with --upgrade --pages branch."
	case s.site.branch != "":
		return PagesBranch, "The repository has a Pages site on " + s.site.branch + ". " +
			"The report goes into its folder ci/, and the rest stays as it is."
	case s.repo.HasPages:
		return PagesNone, "The repository has a Pages site, which a deployment would replace, " + artifactOnly +
			"If that site is empty, run init again with --upgrade --pages deploy. " +
			"If it is served from a branch, --upgrade --pages branch adds a folder to it."
	case s.enterpriseServer:
		return PagesBranch, serveBranch + "gh-pages."
	default:
		return PagesDeploy, serveDeployments
	}
}

// pagesURL is the address that the repository's Pages site has, or would get on github.com. Otherwise it is "".
func pagesURL(s *survey) string {
	if s.site.url != "" {
		return s.site.url
	}
	owner, name, _ := strings.Cut(s.repo.FullName, "/")
	if !strings.HasPrefix(s.repo.HTMLURL, "https://github.com/") {
		return ""
	}
	host := strings.ToLower(owner) + ".github.io"
	if strings.EqualFold(name, host) {
		return "https://" + host + "/"
	}
	return "https://" + host + "/" + name + "/"
}
