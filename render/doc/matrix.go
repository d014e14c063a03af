package doc

// Matrix is commits by jobs, with a mark for each result.
type Matrix struct {
	Columns []MatrixColumn
	Rows    []MatrixRow
	// Legend explains each kind of mark.
	Legend []Mark
}

// MatrixColumn is one job. Neighbours with the same Group share a heading.
type MatrixColumn struct {
	Group string
	Name  string
	Link  string // as a cell's
}

// MatrixRow is one commit.
type MatrixRow struct {
	Commit Cell
	Title  string
	Pull   Cell
	When   string
	// Lines say why its jobs failed.
	Lines []string
	Marks []Mark // one for each column
}

// Mark is one job's result on one commit. The zero Mark is blank.
type Mark struct {
	Look    Look
	Sign    string
	Meaning string
	// Line says why the job failed. It may be empty.
	Line string
	Link string
}

// Look is how a mark is drawn. Its values are classes in the site's style sheet.
type Look string

// The looks.
const (
	LookPassed   Look = "pass"
	LookFlaky    Look = "flake"
	LookLone     Look = "lone"
	LookFirstRed Look = "first"
	LookStreak   Look = "streak"
	LookOpen     Look = "open" // no verdict
)
