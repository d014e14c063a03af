package columns_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/parquet-go/parquet-go"

	"almanac/data/internal/columns"
	"almanac/internal/collect"
)

// row has every kind of column, with and without a dictionary and nulls.
type row struct {
	Name     string   `parquet:"name,dict"`
	Text     string   `parquet:"text"`
	Plain    string   `parquet:"plain,plain"`
	Small    int32    `parquet:"small,dict"`
	Large    int64    `parquet:"large"`
	Flag     bool     `parquet:"flag"`
	Share    *float64 `parquet:"share,optional"`
	Nickname *string  `parquet:"nickname,optional,dict"`
}

// someRows has both long and short runs of one name.
func someRows(rng *rand.Rand, count int) []row {
	rows := make([]row, count)
	names := 1 + rng.IntN(700)
	stickiness := 1 + rng.IntN(40)
	name := ""
	for i := range rows {
		if rng.IntN(stickiness) == 0 {
			name = fmt.Sprint("name ", rng.IntN(names))
		}
		rows[i] = row{
			Name:  name,
			Text:  strings.Repeat("é", rng.IntN(4)),
			Plain: strings.Repeat("x", rng.IntN(4)),
			Small: int32(rng.IntN(names)) - 5,
			Large: rng.Int64(),
			Flag:  rng.IntN(3) == 0,
		}
		if rng.IntN(stickiness) != 0 {
			rows[i].Share = new(rng.Float64())
			rows[i].Nickname = new(fmt.Sprint(rng.IntN(names)))
		}
	}
	return rows
}

func encode(t testing.TB, rows []row, options ...parquet.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	w := parquet.NewGenericWriter[row](&file, options...)
	for some := range slices.Chunk(rows, 50) {
		if _, err := w.Write(some); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func open(t *testing.T, content []byte) *columns.File {
	t.Helper()
	f, err := columns.Open(content)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

// readAll has nil for each null.
func readAll[V any](f *columns.File, name string, kind columns.Kind[V]) ([]*V, error) {
	var all []*V
	var c columns.Column[V]
	for _, group := range f.Groups() {
		if err := c.Open(group, name, kind); err != nil {
			return nil, err
		}
		indexes, err := c.All()
		if err != nil {
			return nil, err
		}
		for _, index := range indexes {
			if index == columns.Null {
				all = append(all, nil)
			} else {
				all = append(all, new(c.Values[index]))
			}
		}
	}
	return all, nil
}

func checkAll[V any](t *testing.T, f *columns.File, name string, kind columns.Kind[V], want []*V) {
	t.Helper()
	got, err := readAll(f, name, kind)
	same := func(a, b *V) bool { return a == b || a != nil && b != nil && any(*a) == any(*b) }
	if err != nil || !slices.EqualFunc(got, want, same) {
		t.Errorf("%s: error %v, and (-want +got):\n%s", name, err, cmp.Diff(want, got))
	}
}

// checkSelection finds a share of a column's values, and gathers another column at their rows.
func checkSelection(t *testing.T, f *columns.File, rows []row, name string, text func(row) string) {
	t.Helper()
	wanted := func(text string) bool { return strings.HasSuffix(text, "7") || text == "xx" }
	var want, got []row
	for _, r := range rows {
		if wanted(text(r)) {
			want = append(want, row{Name: text(r), Small: r.Small, Large: r.Large})
		}
	}
	texts := columns.Column[string]{Shared: new(columns.Dictionaries).Sharer()}
	var small columns.Column[int32]
	var large columns.Column[int64]
	var found columns.Found
	for _, group := range f.Groups() {
		must(t, texts.Open(group, name, columns.Texts))
		must(t, small.Open(group, "small", columns.Int32s))
		must(t, large.Open(group, "large", columns.Int64s))
		must(t, texts.Find(collect.Map(texts.Values, wanted), &found, func() error {
			smalls, err := small.Gather(found.Rows)
			must(t, err)
			larges, err := large.Gather(found.Rows)
			must(t, err)
			for i, index := range found.Indexes {
				r := row{Name: texts.Values[index], Small: small.Values[smalls[i]], Large: large.Values[larges[i]]}
				got = append(got, r)
			}
			return nil
		}))
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the rows found by %s (-want +got):\n%s", name, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatParquetGoWritesIsReadBack(t *testing.T) {
	layouts := map[string][]parquet.WriterOption{
		"as the store has it":  {parquet.Compression(&parquet.Zstd)},
		"small pages":          {parquet.Compression(&parquet.Zstd), parquet.PageBufferSize(300)},
		"small groups":         {parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(333)},
		"pages of version 1":   {parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(1)},
		"no compression":       {parquet.PageBufferSize(1000)},
		"a dictionary is full": {parquet.DictionaryMaxBytes(200), parquet.PageBufferSize(300)},
	}
	for layout, options := range layouts {
		t.Run(layout, func(t *testing.T) {
			for seed := range uint64(12) {
				rng := rand.New(rand.NewPCG(seed, 1))
				rows := someRows(rng, rng.IntN(1<<seed)+1)
				f := open(t, encode(t, rows, options...))
				checkAll(t, f, "name", columns.Texts, collect.Map(rows, func(r row) *string { return &r.Name }))
				checkAll(t, f, "text", columns.Texts, collect.Map(rows, func(r row) *string { return &r.Text }))
				checkAll(t, f, "plain", columns.Texts, collect.Map(rows, func(r row) *string { return &r.Plain }))
				checkAll(t, f, "small", columns.Int32s, collect.Map(rows, func(r row) *int32 { return &r.Small }))
				checkAll(t, f, "large", columns.Int64s, collect.Map(rows, func(r row) *int64 { return &r.Large }))
				checkAll(t, f, "flag", columns.Bools, collect.Map(rows, func(r row) *bool { return &r.Flag }))
				checkAll(t, f, "share", columns.Float64s, collect.Map(rows, func(r row) *float64 { return r.Share }))
				checkAll(t, f, "nickname", columns.Texts, collect.Map(rows, func(r row) *string { return r.Nickname }))
				checkSelection(t, f, rows, "name", func(r row) string { return r.Name })
				checkSelection(t, f, rows, "plain", func(r row) string { return r.Plain })
			}
		})
	}
}

func TestOnlyTheVerySameDictionaryIsShared(t *testing.T) {
	shared := new(columns.Dictionaries).Sharer()
	names := func(rows ...row) []string {
		c := columns.Column[string]{Shared: shared}
		must(t, c.Open(open(t, encode(t, rows)).Groups()[0], "name", columns.Texts))
		return c.Values
	}
	first := names(row{Name: "a"}, row{Name: "b"})
	other := names(row{Name: "a"}, row{Name: "c"})
	again := names(row{Name: "a"}, row{Name: "a"}, row{Name: "b"})
	if &again[0] != &first[0] {
		t.Error("the same dictionary was decoded twice")
	}
	if !slices.Equal(first, []string{"a", "b"}) || !slices.Equal(other, []string{"a", "c"}) {
		t.Errorf("the dictionaries are %q and %q", first, other)
	}
}

func TestDictionariesOfMuchTheSameTextsStayAsTheyWereRead(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	c := columns.Column[string]{Shared: new(columns.Dictionaries).Sharer()}
	var want, got [][]string
	for range 60 {
		var names []string
		changed := []int{0, 3, 40, 100}[rng.IntN(4)] // in 100
		for i := range 1 + rng.IntN(80) {
			name := fmt.Sprintf("test %02d", i)
			if rng.IntN(100) < changed {
				name += fmt.Sprint(" of ", rng.IntN(5))
			}
			names = append(names, name)
		}
		if rng.IntN(8) == 0 {
			slices.Reverse(names)
		}
		content := encode(t, collect.Map(names, func(name string) row { return row{Name: name} }))
		must(t, c.Open(open(t, content).Groups()[0], "name", columns.Texts))
		clear(content)
		want = append(want, names)
		got = append(got, c.Values)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	content := encode(t, []row{{Name: "alpha"}, {Name: "beta", Share: new(0.5)}})
	tests := []struct {
		name    string
		content []byte
		column  string
		want    string
	}{
		{name: "no Parquet", content: []byte("alpha,beta\n1,2\n"), want: "it is no Parquet file"},
		{name: "only its end", content: []byte("PAR1" + string(content[len(content)-20:])), want: "footer is longer"},
		{name: "a missing column", content: content, column: "age", want: "column age: it is missing"},
		{name: "another type", content: content, column: "small", want: "column small: it holds INT32"},
		{
			name:    "a changed byte",
			content: bytes.Replace(content, []byte("alpha"), []byte("alphx"), 1),
			column:  "name",
			want:    "column name: a page's checksum has changed",
		},
	}
	for _, test := range tests {
		f, err := columns.Open(test.content)
		if err == nil {
			_, err = readAll(f, test.column, columns.Texts)
		}
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: the error is %v, want %q", test.name, err, test.want)
		}
	}

	var shares columns.Column[float64]
	must(t, shares.Open(open(t, content).Groups()[0], "share", columns.Float64s))
	if _, err := shares.Gather([]int32{1}); err == nil {
		t.Error("a row was picked from a column with nulls")
	}
}

// FuzzRead wants an error or a value for each row, and never a panic.
func FuzzRead(f *testing.F) {
	rows := someRows(rand.New(rand.NewPCG(1, 1)), 40)
	f.Add(encode(f, rows))
	f.Add(encode(f, rows, parquet.DataPageVersion(1)))
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := columns.Open(content)
		if err != nil {
			return
		}
		defer file.Close()
		count := 0
		for _, group := range file.Groups() {
			count += group.Rows()
		}
		if count > 10_000 {
			return
		}
		for _, name := range []string{"name", "text", "plain", "nickname"} {
			if all, err := readAll(file, name, columns.Texts); err == nil && len(all) != count {
				t.Errorf("%s has %d rows of %d", name, len(all), count)
			}
		}
		_, _ = readAll(file, "large", columns.Int64s)
		_, _ = readAll(file, "flag", columns.Bools)
		_, _ = readAll(file, "share", columns.Float64s)
	})
}
