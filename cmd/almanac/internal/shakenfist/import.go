package shakenfist

import (
	"context"
	"fmt"
	"os"

	"almanac/analyze/headroom"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/harvest/headroom/records"
	"almanac/internal/collect"
	"almanac/internal/words"
)

// Import adds files of summary records, which another harvester wrote, to the store.
// It reads them all first, so that one bad line leaves the store as it was.
func Import(ctx context.Context, ws *workspace.Workspace, paths []string) error {
	byRepo := map[string]data.Batch{}
	for _, path := range paths {
		if err := readRecords(path, byRepo); err != nil {
			return fmt.Errorf("%s: %w; nothing was imported", path, err)
		}
	}
	store, err := ws.OpenWriter(ctx, "import")
	if err != nil {
		return err
	}
	defer store.Close()
	result := imported{Records: map[string]int{}}
	for _, repo := range collect.SortedKeys(byRepo) {
		// The commit may release the rows, so they are counted before it.
		for _, rows := range byRepo[repo] {
			result.Records[repo] += len(rows.Imported)
		}
		message := describeImport(repo, byRepo[repo], result.Records[repo])
		if err := store.Commit(repo, byRepo[repo], nil); err != nil {
			return err
		}
		ws.Printf("%s", message)
	}
	return ws.Result(result, "")
}

// imported is what `import --json` prints.
type imported struct {
	Records map[string]int `json:"records"` // by repository
}

// readRecords adds each record of a file to the batch of the repository that it names.
func readRecords(path string, byRepo map[string]data.Batch) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	found, err := records.Parse(file, checkSummary)
	if err != nil {
		return err
	}
	for _, record := range found {
		if byRepo[record.Repo] == nil {
			byRepo[record.Repo] = data.Batch{}
		}
		rows := byRepo[record.Repo].On(record.RunCreated)
		rows.Imported = append(rows.Imported, record.Imported)
	}
	return nil
}

// checkSummary refuses now what a report could not read later.
func checkSummary(summary string) error {
	_, err := headroom.ParseSummary(summary)
	return err
}

func describeImport(repo string, batch data.Batch, count int) string {
	days := collect.SortedKeys(batch)
	first, last := days[0], days[len(days)-1]
	return fmt.Sprintf("Imported %s of %s. See them with `almanac report --repo %s --since %s --until %s`.",
		words.Count(count, "record"), repo, repo, first.Date(), last.Date())
}
