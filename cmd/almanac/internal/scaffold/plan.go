package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/rogpeppe/go-internal/diff"

	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/config"
)

//go:embed templates
var templateFiles embed.FS

// The templates use << and >>, because the workflows use braces for their own expressions.
var templates = template.Must(
	template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"quote": quote}).ParseFS(templateFiles, "templates/*"),
)

// quote writes a string or a list of strings as JSON, which TOML and YAML both read.
func quote(value any) (string, error) {
	text, err := json.Marshal(value)
	return strings.ReplaceAll(string(text), `","`, `", "`), err
}

// facts is what the templates are filled with.
type facts struct {
	// Only one of Repo and Org is set.
	Repo string
	Org  string
	// Legs numbers the jobs that share an organisation's harvest. It is empty if the job that reports does it all.
	Legs []int
	// Bucket is the store's address in S3, or "".
	Bucket     string
	Action     string
	Publishing publishing
	Hourly     bool // the repository makes too many runs for one harvest a night
	// Artifacts has a glob for each family that is worth reading. They need listing only if ListArtifacts is set,
	// because the default selection would miss some.
	Artifacts     []string
	ListArtifacts bool
	// EveryWorkflow and ChangeWorkflows are patterns for a workflow_run trigger. The second has those that a pull
	// request or a push starts.
	EveryWorkflow   []string
	ChangeWorkflows []string
	// Disabled has the files of workflows that would otherwise be waited for.
	Disabled []string
	Verdicts bool
	EachRun  bool
	// Runner and UploadAction differ on Enterprise Server, which has neither hosted runners nor the newer uploads.
	Runner       string
	UploadAction string
}

// Remote is where the workflows keep the store.
func (f facts) Remote() string { return cmp.Or(f.Bucket, "origin") }

// commonFacts is what the workflows of a repository and of an organisation both need.
func commonFacts(s *survey, options Options, chosen publishing) facts {
	f := facts{
		Bucket:       options.bucket(),
		Action:       options.Action,
		Publishing:   chosen,
		Runner:       "ubuntu-latest",
		UploadAction: "actions/upload-artifact@v7",
	}
	if s.enterpriseServer {
		f.Runner = "[self-hosted, linux]"
		f.UploadAction = "actions/upload-artifact@v3"
	}
	return f
}

func factsOf(s *survey, options Options, chosen publishing) facts {
	f := commonFacts(s, options, chosen)
	f.Repo = s.repo.FullName
	f.Hourly = s.volume.needsHourlyHarvests()
	f.ChangeWorkflows = collect.Map(s.followed, patternSigns.Replace)
	f.Disabled = s.disabled
	f.Verdicts = options.Verdicts
	f.EachRun = options.EachRun
	for _, family := range s.usefulArtifacts() {
		f.Artifacts = append(f.Artifacts, family.glob)
		if !family.readByDefault() {
			f.ListArtifacts = true
		}
	}
	ranLately := collect.Map(s.workflows, func(w *workflow) string { return patternSigns.Replace(w.name) })
	f.EveryWorkflow = collect.Distinct(append(ranLately, f.ChangeWorkflows...))
	return f
}

// patternSigns escapes a workflow's name, which GitHub reads as a pattern under workflow_run.
var patternSigns = strings.NewReplacer(`\`, `\\`, "+", `\+`, "[", `\[`, "]", `\]`, "*", `\*`, "?", `\?`, "!", `\!`)

// plan is the files to write, and what the user has to do then.
type plan struct {
	// files has each file's content, by its path from the top of the checkout.
	files     map[string][]byte
	nextSteps []string
	// edits is what to change in a configuration that exists. It holds even if no file has to be written.
	edits []string
}

func makePlan(s *survey, options Options) (*plan, error) {
	chosen, advice := choosePublishing(s, options)
	known := factsOf(s, options, chosen)
	if (options.Verdicts || options.Sweep) && len(known.ChangeWorkflows) == 0 {
		return nil, errors.New("no recent run shows which workflows to follow; " +
			"run init without these options, or after a pull request has run CI")
	}
	options.EachRun = options.EachRun && len(known.EveryWorkflow) > 0
	p := &plan{nextSteps: advice}
	if err := p.fill(options.files(), "", known); err != nil {
		return nil, err
	}
	if options.settings != nil {
		p.edits = publishingEdits(options.settings, chosen, options.pagesIsGiven)
		p.edits = append(p.edits, artifactEdits(options.settings, s)...)
	}
	if known.Hourly {
		p.nextSteps = append(p.nextSteps, "The workflow runs every hour, as one a night could not keep up with "+
			"this many runs. To spend fewer requests, name only some in harvest.workflows.")
	}
	p.addLastSteps(s, options, "Nothing else is needed.")
	return p, nil
}

// fill makes each file from the template that has its name after a prefix.
func (p *plan) fill(files []string, prefix string, known facts) error {
	p.files = map[string][]byte{}
	for _, file := range files {
		var content bytes.Buffer
		if err := templates.ExecuteTemplate(&content, prefix+path.Base(file), known); err != nil {
			return err
		}
		p.files[file] = content.Bytes()
	}
	return nil
}

// addLastSteps adds those that every plan ends with. forIssues says what else issues need, besides the key.
func (p *plan) addLastSteps(s *survey, options Options, forIssues string) {
	if options.bucket() != "" {
		p.nextSteps = append(p.nextSteps, "For "+options.bucket()+", set the secrets AWS_ACCESS_KEY_ID and "+
			"AWS_SECRET_ACCESS_KEY, and the variable AWS_REGION, or AWS_ENDPOINT_URL if it is not at Amazon. "+
			"The bucket must exist, and be private. To keep a store that the repository has already, "+
			"run `almanac store pull --remote origin`, and push it to the bucket.")
	}
	if options.keepsAction {
		p.nextSteps = append(p.nextSteps, "The workflows still get almanac from "+options.Action+". Make sure that "+
			"is this version or a later one, or run init again with --upgrade --action OWNER/REPO@REF.")
	} else if options.Action == LocalAction {
		p.nextSteps = append(
			p.nextSteps,
			"Put almanac's source at "+LocalAction+", for example with `git submodule add`. "+
				"Or, if you keep almanac on GitHub, run init again with --upgrade --action OWNER/REPO@REF.",
		)
	}
	if s.enterpriseServer {
		p.nextSteps = append(p.nextSteps, "On Enterprise Server the workflows need a self-hosted Linux runner, "+
			"and a copy of each action that they use on the server or through GitHub Connect.")
	}
	if options.settings == nil || !options.settings.Notify.Enabled {
		p.nextSteps = append(p.nextSteps, "For issues about flaky tests, set enabled = true under [notify] in "+
			config.FileName+". "+forIssues)
	}
	p.nextSteps = append(p.nextSteps, "Commit and push the files, and start the almanac workflow from the Actions tab.")
}

// files lists the paths to write for one repository.
func (o Options) files() []string {
	files := []string{config.FileName, nightlyFile}
	if o.EachRun {
		files = append(files, eachRunFile)
	}
	if o.Verdicts {
		files = append(files, verdictFile)
	}
	if o.Sweep {
		files = append(files, sweepFile)
	}
	return files
}

// differences has a unified diff for each workflow that exists, and is not as it would be written now.
func (p *plan) differences(root string) []string {
	var differences []string
	for _, file := range collect.SortedKeys(p.files) {
		if old, outdated := p.outdated(root, file); outdated {
			difference := diff.Diff(file, old, file+" (new)", p.files[file])
			differences = append(differences, strings.TrimSuffix(string(difference), "\n"))
		}
	}
	return differences
}

// outdated reads a workflow that exists and differs from the plan's. The configuration is never outdated.
func (p *plan) outdated(root, file string) (old []byte, outdated bool) {
	old, err := clean.ReadFile(filepath.Join(root, file))
	old = bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n"))
	return old, err == nil && file != config.FileName && !bytes.Equal(old, p.files[file])
}

// applied is the paths of a plan that were written, and those that were left as they were.
type applied struct {
	written []string
	kept    []string
	// outdated is the part of kept that an upgrade would write.
	outdated []string
}

// apply creates the files under root. Only an upgrade overwrites one. With an error, it still says how far it came.
func (p *plan) apply(root string, upgrade bool) (applied, error) {
	var done applied
	for _, file := range collect.SortedKeys(p.files) {
		target := filepath.Join(root, file)
		_, outdated := p.outdated(root, file)
		if _, err := os.Lstat(target); err == nil && (!outdated || !upgrade) {
			done.kept = append(done.kept, file)
			if outdated {
				done.outdated = append(done.outdated, file)
			}
			continue
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return done, err
		}
		if err := os.WriteFile(target, p.files[file], 0o644); err != nil {
			return done, fmt.Errorf("write %s: %w", file, err)
		}
		done.written = append(done.written, file)
	}
	return done, nil
}
