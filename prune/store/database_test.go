package store

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"prunectl/prune/sessiontest"
	"prunectl/prune/transcript"
)

const currentSchema = `PRAGMA journal_mode = WAL; PRAGMA user_version = 23;
	CREATE TABLE session_nodes (session_key TEXT PRIMARY KEY, current_session_id TEXT, entry_json TEXT,
		updated_at INTEGER);
	CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT);
	CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB,
		PRIMARY KEY (session_id, seq));
	CREATE TABLE session_transcript_cold_archives (session_id TEXT PRIMARY KEY, storage TEXT,
		archive_name TEXT, archive_blob BLOB);
	INSERT INTO session_nodes VALUES ('agent:main:main', 's', '{"updatedAt":5,"model":"m","contextTokens":64000}', 5);`

const headerRow = `INSERT INTO transcript_events (session_id, seq, event_json) VALUES ` +
	`('s', 0, '{"type":"session","version":1}');`

func userRow(seq int) string {
	return fmt.Sprintf(`INSERT INTO transcript_events (session_id, seq, event_json)
		VALUES ('s', %d, '{"type":"message","message":{"role":"user","content":"hi"}}');`, seq)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newDatabase makes an installation whose path needs escaping in a URL, and closes its database.
func newDatabase(t *testing.T, script string, fill ...func(*sql.DB)) (path string) {
	t.Helper()
	built := filepath.Join(t.TempDir(), databaseName)
	db, err := sql.Open("sqlite", built)
	must(t, err)
	_, err = db.Exec(script)
	must(t, err)
	for _, f := range fill {
		f(db)
	}
	must(t, db.Close())
	path = filepath.Join(t.TempDir(), "50% #1", "agents", "main", "agent", databaseName)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.Rename(built, path))
	return path
}

func openDatabase(t testing.TB, path string) *database {
	t.Helper()
	p := &pool{}
	t.Cleanup(p.close)
	info, err := os.Stat(path)
	must(t, err)
	d, err := p.database(path, info)
	must(t, err)
	return d
}

// TestMain doubles as a gateway: SQLite's locks tell only between processes.
func TestMain(m *testing.M) {
	if os.Getenv("BE_A_WRITER") == "" {
		os.Exit(m.Run())
	}
	db, _ := sql.Open("sqlite", databaseName)
	db.SetMaxOpenConns(1)
	for statements := bufio.NewScanner(os.Stdin); statements.Scan(); {
		if statement, ok := strings.CutPrefix(statements.Text(), forever); ok {
			fmt.Println(db.Close())
			keepReopening(statement)
		}
		_, err := db.Exec(statements.Text())
		fmt.Println(err)
	}
}

// forever starts a statement that the writer repeats, each time on a new connection.
const forever = "FOREVER "

func keepReopening(statement string) {
	for {
		db, _ := sql.Open("sqlite", databaseName+"?_pragma=busy_timeout(1000)&_pragma=synchronous(off)")
		_, _ = db.Exec(statement)
		_ = db.Close()
		time.Sleep(3 * time.Millisecond)
	}
}

// startWriter returns a function that fails the test if the writer is ever blocked, as it does not wait for locks.
func startWriter(t *testing.T, path string) (write func(string), kill func()) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	c := exec.Command(self)
	c.Dir, c.Env = filepath.Dir(path), append(os.Environ(), "BE_A_WRITER=1")
	in, _ := c.StdinPipe()
	out, _ := c.StdoutPipe()
	must(t, c.Start())
	answers := bufio.NewScanner(out)
	kill = func() {
		_ = c.Process.Kill()
		_ = c.Wait()
	}
	t.Cleanup(kill)
	return func(statement string) {
		t.Helper()
		_, _ = fmt.Fprintln(in, strings.ReplaceAll(statement, "\n", " "))
		if answers.Scan(); answers.Text() != "<nil>" {
			t.Fatalf("the writer: %s", answers.Text())
		}
	}, kill
}

func snapshot(t *testing.T, folder string) map[string]string {
	t.Helper()
	state := map[string]string{}
	names, err := filepath.Glob(filepath.Join(folder, "*"))
	must(t, err)
	for _, name := range append(names, folder) {
		info, err := os.Stat(name)
		must(t, err)
		contents, _ := os.ReadFile(name) // A folder has none.
		state[name] = fmt.Sprint(info.ModTime().UnixNano(), string(contents))
	}
	return state
}

func readSession(t *testing.T, s *Session) *transcript.Transcript {
	t.Helper()
	read, err := s.Read(transcript.Options{Workers: 2})
	must(t, err)
	return read
}

// wantEntries reads the installation's latest session, and checks that this leaves no trace.
func wantEntries(t *testing.T, path string, want int) {
	t.Helper()
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	before := snapshot(t, filepath.Dir(path))
	finder := &Finder{Installation: filepath.Join(path, "..", "..", "..", "..")}
	s, err := finder.One(nil)
	must(t, err)
	if got := len(readSession(t, s).Entries); got != want {
		t.Errorf("got %d entries, want %d", got, want)
	}
	finder.Close()
	if !maps.Equal(before, snapshot(t, filepath.Dir(path))) {
		t.Error("a file in the installation was created or changed")
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestEveryStateOfTheLog(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow+userRow(1))
	readOnly := func(t *testing.T, want int) {
		must(t, os.Chmod(filepath.Dir(path), 0o555))
		defer func() { must(t, os.Chmod(filepath.Dir(path), 0o755)) }()
		wantEntries(t, path, want)
	}
	state := func(name string, want int) {
		t.Run(name, func(t *testing.T) { wantEntries(t, path, want) })
		t.Run(name+", in a read-only folder", func(t *testing.T) { readOnly(t, want) })
	}
	state("no writer", 1)

	write, kill := startWriter(t, path)
	write(userRow(2))
	write("BEGIN IMMEDIATE;" + userRow(3))
	state("a writer in mid-transaction", 2)
	write("COMMIT")
	kill()
	state("a killed writer", 3)
	must(t, os.Remove(path+"-shm"))
	state("a log alone", 3)
}

func TestWriterIsNeverBlocked(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow)
	write, _ := startWriter(t, path)
	write(userRow(1))
	d := openDatabase(t, path)
	seq := 1
	must(t, d.read(func(c *connection) error {
		return eachRow(c.DB, "SELECT seq FROM transcript_events", nil, []any{new(int)}, func() error {
			seq++
			write(userRow(seq))
			return nil
		})
	}))
	wantEntries(t, path, 3)
}

func TestWriterThatArrivesLater(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow)
	finder := &Finder{}
	defer finder.Close()
	s, err := finder.One([]string{path})
	must(t, err)
	write, _ := startWriter(t, path)
	write(userRow(1))
	if got := len(readSession(t, s).Entries); got != 1 {
		t.Errorf("got %d entries, want the one in the log", got)
	}
}

func TestHotJournalIsRolledBack(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow+userRow(1)+userRow(2)+"PRAGMA journal_mode = DELETE;")
	write, kill := startWriter(t, path)
	write("PRAGMA cache_size = 2; BEGIN; DELETE FROM transcript_events WHERE seq = 2; CREATE TABLE pad (x); " +
		"INSERT INTO pad VALUES (zeroblob(300000))")
	wantEntries(t, path, 2)
	kill()
	wantEntries(t, path, 2)
}

func TestWriterThatKeepsReopening(t *testing.T) {
	for _, mode := range []string{"WAL", "DELETE", "PERSIST"} {
		path := newDatabase(t, currentSchema+headerRow+userRow(1)+userRow(2)+"PRAGMA journal_mode = "+mode)
		write, kill := startWriter(t, path)
		// Each transaction leaves two entries, and has one on its way.
		write(forever + "PRAGMA journal_mode = " + mode + "; BEGIN; DELETE FROM transcript_events WHERE seq = 2;" +
			userRow(2) + "COMMIT")
		for range 8 {
			finder := &Finder{}
			s, err := finder.One([]string{path})
			must(t, err)
			if got := len(readSession(t, s).Entries); got != 2 {
				t.Errorf("%s: got %d entries", mode, got)
			}
			finder.Close()
		}
		kill()
	}
}

func TestReadThatAWriterSpoiltIsRepeated(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow)
	// Waiting for a new file to settle uses up attempts, so that a slow writer would bring on a copy.
	earlier := time.Now().Add(-time.Minute)
	must(t, os.Chtimes(path, earlier, earlier))
	write, _ := startWriter(t, path)
	var ways []way
	must(t, openDatabase(t, path).read(func(c *connection) error {
		if ways = append(ways, c.way); len(ways) == 1 {
			write(userRow(1))
		}
		return nil
	}))
	if len(ways) != 2 || ways[0] != unlocked || ways[1] != shared {
		t.Errorf("it was read in the ways %v", ways)
	}
}

func TestCopyOfAChangingDatabaseIsRefused(t *testing.T) {
	path := newDatabase(t, currentSchema+"PRAGMA journal_mode = DELETE;")
	before, err := inspect(path)
	must(t, err)
	write, _ := startWriter(t, path)
	write("BEGIN;" + headerRow)
	if _, err := copyInto(t.TempDir(), before); !errors.Is(err, errChanging) {
		t.Errorf("got %v", err)
	}
}

func TestFewDatabasesAndCopiesAreKept(t *testing.T) {
	contents, err := os.ReadFile(newDatabase(t, currentSchema+headerRow+userRow(1)))
	must(t, err)
	root, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for i := range 3 * mostIdle {
		path := put(t, root, fmt.Sprintf("agents/a%d/agent/%s", i, databaseName), string(contents))
		must(t, os.WriteFile(path+walSuffix, nil, 0o600))
	}
	sessions := listAll(t, &Finder{Installation: root}).Sessions
	for _, s := range sessions {
		readSession(t, s)
	}
	if copies, _ := os.ReadDir(temporary); len(sessions) != 3*mostIdle || len(copies) == 0 || len(copies) > mostIdle {
		t.Errorf("%d sessions, and %d copies", len(sessions), len(copies))
	}
}

func TestRowsAndColdStorageGiveTheLinesOfTheFile(t *testing.T) {
	// Large enough for several batches.
	b := sessiontest.New("s").User("go")
	for i := range 40 {
		b.Read("a", strings.Repeat(fmt.Sprintln("文", i), 10_000))
	}
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	archive := []byte(`{"kind":"header"}` + "\n")
	path := newDatabase(t, currentSchema, func(db *sql.DB) {
		for seq, line := range bytes.Split(bytes.TrimSpace(b.Bytes()), []byte("\n")) {
			insert, value := "INSERT INTO transcript_events VALUES ('s', ?, CAST(? AS TEXT), NULL)", line
			if seq%2 == 1 {
				insert, value = "INSERT INTO transcript_events VALUES ('s', ?, NULL, ?)", encoder.EncodeAll(line, nil)
			}
			_, err := db.Exec(insert, 10*seq, value)
			must(t, err)
			quoted, _ := json.Marshal(string(line))
			archive = fmt.Appendf(archive, `{"kind":"event","row":{"event_json":%s}}`+"\n"+`{"kind":"identity",`+
				`"row":{}}`+"\n", quoted)
		}
		archive = encoder.EncodeAll(archive, nil)
		_, err := db.Exec("INSERT INTO session_transcript_cold_archives VALUES ('blob', 'sqlite', 'b', ?), ('file', "+
			"'file', 'f.jsonl.zst', NULL)", archive)
		must(t, err)
	})
	sessions := filepath.Join(path, "..", "..", "sessions")
	must(t, os.MkdirAll(filepath.Join(sessions, "cold"), 0o755))
	must(t, os.WriteFile(filepath.Join(sessions, "cold", "f.jsonl.zst"), archive, 0o644))
	must(t, os.WriteFile(filepath.Join(sessions, "plain.jsonl"), b.Bytes(), 0o644))
	must(t, os.WriteFile(filepath.Join(sessions, "s.jsonl"), b.Bytes(), 0o644))

	finder := &Finder{Installation: filepath.Join(sessions, "..", "..", "..")}
	defer finder.Close()
	listing, err := finder.All(nil)
	must(t, err)
	var contents []string
	for _, s := range listing.Sessions {
		read, text := readSession(t, s), ""
		for _, e := range read.Entries {
			text += fmt.Sprint(e.Line, string(read.AppendJSON(nil, e.Message)))
		}
		if contents = append(contents, text); text != contents[0] || len(read.Entries) != 81 {
			t.Errorf("session %s differs", s.ID)
		}
		if s.ID == "s" && (s.Bytes() == 0 || s.Key != "agent:main:main" || s.ContextTokens != 64_000) {
			t.Errorf("got %+v", s)
		}
	}
	if link := filepath.Join(t.TempDir(), "link.sqlite"); os.Symlink(path, link) == nil {
		finder.Selector = "file"
		s, err := finder.One([]string{link})
		must(t, err)
		readSession(t, s)
	}
	if len(contents) != 4 {
		t.Errorf("got %d sessions, want 4", len(contents))
	}
}

func TestDamagedRowKeepsItsLine(t *testing.T) {
	finder := &Finder{}
	defer finder.Close()
	s, err := finder.One([]string{newDatabase(t,
		currentSchema+headerRow+"INSERT INTO transcript_events VALUES ('s', 1, NULL, x'0102');"+userRow(2))})
	must(t, err)
	if read := readSession(t, s); read.Entries[0].Line != 3 || !strings.Contains(read.Warnings[0], "line 2") {
		t.Errorf("the entry is on line %d, with %q", read.Entries[0].Line, read.Warnings)
	}
}

func TestDemoIsUpToDate(t *testing.T) {
	files, err := demoFiles.ReadDir(DemoPath)
	must(t, err)
	embedded := map[string][]byte{}
	for _, file := range files {
		packed, err := demoFiles.ReadFile(DemoPath + "/" + file.Name())
		must(t, err)
		reader, err := gzip.NewReader(bytes.NewReader(packed))
		must(t, err)
		embedded[strings.TrimSuffix(file.Name(), demoFileSuffix)], err = io.ReadAll(reader)
		must(t, err)
	}
	if !maps.EqualFunc(embedded, sessiontest.DemoSessions(), bytes.Equal) {
		t.Error("run go generate ./prune/store")
	}
}

// FuzzColdArchive checks that every event of an archive takes exactly one line.
func FuzzColdArchive(f *testing.F) {
	f.Add([]byte(`{"kind":"header"}` + "\n" +
		`{"kind":"event","row":{"seq":0,"event_json":"{\"type\":\n\"session\"}"}}`))
	f.Fuzz(func(t *testing.T, archive []byte) {
		const last = `{"type":"message","message":{"role":"user"}}`
		rows := 0
		read, err := transcript.Read(transcript.FromRows(func(yield func(transcript.Row, error) bool) {
			wanted := true
			visit := func(row transcript.Row) error {
				rows, wanted = rows+1, wanted && yield(row, nil)
				return nil
			}
			_ = readColdArchive(bytes.NewReader(archive), visit)
			_ = visit(transcript.Row{Stored: last})
		}), transcript.Options{})
		if err != nil && strings.Contains(err.Error(), "the limit") {
			return
		}
		must(t, err)
		if lines := read.Entries[len(read.Entries)-1].Line; int(lines) != rows {
			t.Fatalf("%d rows took %d lines", rows, lines)
		}
	})
}
