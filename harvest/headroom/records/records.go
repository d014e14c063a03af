// Package records reads the JSON Lines of summary records that Shaken Fist's own harvester writes.
package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/config"
	"almanac/internal/utc"
)

const newestVersion = 4

// Record is one line.
type Record struct {
	Repo string
	data.Imported
}

// line is a record as it is written.
type line struct {
	Repo          string         `json:"repo"`
	RunID         int64          `json:"run_id"`
	RunCreated    utc.Time       `json:"run_created_at"`
	ArtifactID    int64          `json:"artifact_id"`
	ArtifactName  string         `json:"artifact_name"`
	Job           string         `json:"job"`
	JobConclusion string         `json:"job_conclusion"`
	Topology      string         `json:"topology"`
	SeriesPresent bool           `json:"series_present"`
	AbsentReason  string         `json:"absent_reason"`
	Summary       jsontext.Value `json:"summary"`
}

// Parse reads a whole file, or names its first bad line. check sees each summary's JSON.
func Parse(r io.Reader, check func(summary string) error) ([]Record, error) {
	var records []Record
	lineNumber := 0
	err := testreport.EachLine(clean.Reader(r), func(text []byte) error {
		lineNumber++
		if len(bytes.TrimSpace(text)) == 0 {
			return nil
		}
		record, err := parseLine(text)
		if err == nil && record.Summary != "" {
			err = check(record.Summary)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", lineNumber, err)
		}
		records = append(records, record)
		return nil
	})
	if err == nil && len(records) == 0 {
		err = errors.New("there are no records in it")
	}
	return records, err
}

func parseLine(text []byte) (Record, error) {
	var l line
	if err := json.Unmarshal(text, &l); err != nil {
		return Record{}, fmt.Errorf("want one JSON record a line: %w", err)
	}
	if l.Repo == "" || l.RunID <= 0 || l.ArtifactID <= 0 || l.ArtifactName == "" || l.RunCreated <= 0 {
		return Record{}, errors.New("a record needs repo, run_id, run_created_at, artifact_id and artifact_name")
	}
	repo, err := config.RepoName(l.Repo)
	if err != nil {
		return Record{}, err
	}
	row := data.Imported{
		RunID:         l.RunID,
		ArtifactID:    l.ArtifactID,
		ArtifactName:  clean.Name(l.ArtifactName),
		RunCreated:    l.RunCreated,
		Job:           clean.Name(l.Job),
		JobConclusion: clean.Name(l.JobConclusion),
		Topology:      clean.Name(l.Topology),
		SeriesPresent: l.SeriesPresent,
		AbsentReason:  clean.Message(l.AbsentReason),
	}
	hasSummary := len(l.Summary) > 0 && l.Summary.Kind() != 'n'
	if hasSummary {
		row.Version, err = versionOf(l.Summary)
		if err != nil {
			return Record{}, err
		}
		row.Summary = withoutSecrets(l.Summary)
	}
	return Record{Repo: repo, Imported: row}, nil
}

func versionOf(summary jsontext.Value) (int32, error) {
	var head struct {
		Version int32 `json:"record_version"`
	}
	err := json.Unmarshal(summary, &head)
	if err != nil || head.Version < 1 || head.Version > newestVersion {
		return 0, fmt.Errorf("summary.record_version must be from 1 to %d", newestVersion)
	}
	return head.Version, nil
}

// withoutSecrets masks each string of a valid JSON value by itself, so that the value stays valid.
func withoutSecrets(value jsontext.Value) string {
	var masked, text []byte
	for rest := []byte(value); ; {
		start := bytes.IndexByte(rest, '"')
		if start < 0 {
			return string(append(masked, rest...))
		}
		end := endOfString(rest, start)
		// Neither conversion can fail on text that the decoder has accepted.
		text, _ = jsontext.AppendUnquote(text[:0], rest[start:end])
		if safe := clean.Secrets(string(text)); safe == string(text) {
			masked = append(masked, rest[:end]...)
		} else {
			masked, _ = jsontext.AppendQuote(append(masked, rest[:start]...), safe)
		}
		rest = rest[end:]
	}
}

// endOfString is the index past the string whose opening quote is at start, in valid JSON.
func endOfString(valid []byte, start int) int {
	i := start + 1
	for valid[i] != '"' {
		if valid[i] == '\\' {
			i++
		}
		i++
	}
	return i + 1
}
