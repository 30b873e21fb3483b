package erase_test

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/erase"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/ingest"
	"stale/memory/ingest/files"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/trust"
)

const declarations = "../../migrations/texts.txt"

// declaredFates returns "erasable", "derived" or "kept" for each place, such as "messages.text".
func declaredFates(t *testing.T) map[string]string {
	t.Helper()
	file, err := os.ReadFile(declarations)
	require.NoError(t, err)
	fates := map[string]string{}
	var fate string
	for line := range strings.Lines(string(file)) {
		if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") {
			continue
		}
		head, rest, _ := strings.Cut(strings.TrimSpace(line), ": ")
		require.NotEmpty(t, rest, "%q lacks its reason or its places", line)
		if !strings.HasPrefix(line, " ") {
			require.Contains(t, []string{"erasable", "derived", "kept"}, head)
			fate = head
			continue
		}
		for name := range strings.FieldsSeq(rest) {
			require.NotContains(t, fates, head+"."+name, "it is declared twice")
			fates[head+"."+name] = fate
		}
	}
	return fates
}

func selectTexts(t *testing.T, databaseURL, query string) []string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	_, err = conn.Exec(t.Context(), `SET bytea_output = 'escape'`)
	require.NoError(t, err)
	rows, _ := conn.Query(t.Context(), query)
	found, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return found
}

// textColumns takes every column that is not a number, a truth value or a time, so that a new type is not overlooked.
func textColumns(t *testing.T, databaseURL string) []string {
	t.Helper()
	return selectTexts(t, databaseURL, `
		SELECT c.relname || '.' || a.attname
		FROM pg_class AS c
		JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		JOIN pg_type AS own ON own.oid = a.atttypid
		LEFT JOIN pg_type AS element ON element.oid = own.typelem AND own.typcategory = 'A'
		WHERE c.relnamespace = current_schema()::regnamespace AND c.relkind IN ('r', 'p', 'm')
			AND coalesce(element.typcategory, own.typcategory) NOT IN ('N', 'B', 'D', 'T', 'V')`)
}

// textFields returns the path in JSON of each string that a type can hold.
func textFields(path string, of reflect.Type) []string {
	switch of.Kind() {
	case reflect.String, reflect.Interface, reflect.Map, reflect.Uint8:
		return []string{path}
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return textFields(path, of.Elem())
	case reflect.Struct:
		var paths []string
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch {
			case name == "-":
			case name == "" && field.Anonymous:
				paths = append(paths, textFields(path, field.Type)...)
			case name == "":
				paths = append(paths, textFields(path+"."+field.Name, field.Type)...)
			default:
				paths = append(paths, textFields(path+"."+name, field.Type)...)
			}
		}
		return paths
	default:
		return nil
	}
}

func TestEveryTextIsDeclaredErasableOrKept(t *testing.T) {
	t.Parallel()
	places := textColumns(t, memorytest.NewStores(t).DatabaseURL)
	for column, of := range erase.EntryTypes {
		places = append(places, textFields(column, of)...)
	}
	fates := declaredFates(t)
	for _, place := range places {
		assert.NotEmpty(
			t, fates[place], "%s can hold text. Say in %s whether it is erasable or kept, and why.", place,
			declarations,
		)
		delete(fates, place)
	}
	require.Empty(t, slices.Sorted(maps.Keys(fates)), "these are declared, and do not exist")
}

// storedTexts returns the values in each text column, and in each field of the ledger's texts.
func storedTexts(t *testing.T, databaseURL string) map[string][]string {
	t.Helper()
	stored := map[string][]string{}
	for _, place := range textColumns(t, databaseURL) {
		table, column, _ := strings.Cut(place, ".")
		stored[place] = selectTexts(t, databaseURL, fmt.Sprintf(`SELECT coalesce(%q::text, '') FROM %q`, column, table))
	}
	var collect func(path string, value any)
	collect = func(path string, value any) {
		switch value := value.(type) {
		case string:
			stored[path] = append(stored[path], value)
		case []any:
			for _, element := range value {
				collect(path, element)
			}
		case map[string]any:
			for name, field := range value {
				collect(path+"."+name, field)
			}
		}
	}
	for _, texts := range selectTexts(t, databaseURL, `SELECT convert_from(texts, 'UTF8') FROM ledger`) {
		var decoded any
		require.NoError(t, json.Unmarshal([]byte(texts), &decoded))
		collect("ledger.texts", decoded)
	}
	return stored
}

// plantCustomer gives the word to a source called "jane" in every way that Stale takes text, and to an action on her fact.
func plantCustomer(v memorytest.Tamperer, word string) {
	w := v.World
	address := word + "@example.com"
	memorytest.Must(w, v.Trust.RegisterSource, v.Agent, trust.NewSource{
		ID: "jane", Name: "Jane <" + address + ">", URL: "https://example.com/" + word, Trust: memory.Trusted,
	})
	said := nodes.Attribution{Quote: "quoting " + address, Author: word, URL: "https://example.com/" + word}
	for _, id := range []string{"pin", "phone"} {
		memorytest.Must(w, v.Nodes.Remember, v.Agent, nodes.Statement{
			ID: id, Kind: graph.Fact, Content: "Her " + id + " is " + word, SourceID: "jane", Attribution: said,
		})
	}
	memorytest.Must(w, v.Nodes.Propose, v.Agent, nodes.NewAction{
		ID: "unlock", Content: "Enter " + word, DependsOn: []string{"pin"}, Payload: jsontext.Value(`{"pin":"` + word + `"}`),
	})
	memorytest.Must(w, v.Firewall.Execute, v.Agent, firewall.Execution{ID: "unlock", IdempotencyKey: word})
	memorytest.Must(w, v.Nodes.Update, v.Agent, nodes.Update{
		ID: "phone", NewContent: "She has no phone", SourceID: memorytest.Team, Reason: "It is no longer " + word,
	})
	memorytest.Must(w, v.Nodes.Update, v.Agent, nodes.Update{
		ID: "pin", NewContent: "She has no PIN", SourceID: memorytest.Stranger, Reason: "It was " + word,
	})

	started := v.Dairy()
	started.Reason = "Reported by " + address + "."
	memorytest.Must(w, v.Importer.Import, v.Reviewer, importer.Import{
		Things: []importer.ThingRow{{ID: "customer-7", Type: "customer", Name: "Jane " + word, Email: address}},
		Flows:  []importer.FlowRow{{From: "b1", To: "customer-7"}},
	})
	notice := recall.NoticeRef{
		ID:          v.Judged(memorytest.Must(w, v.Recalls.Start, v.Reviewer, started)),
		RecipientID: "customer-7",
	}
	memorytest.Must(
		w, v.Recalls.AddToNotice, v.Reviewer, recall.NoticeAddition{NoticeRef: notice, Text: "Your code is " + word},
	)
	memorytest.Must(
		w, v.Importer.KeepUpload, v.Reviewer,
		[]importer.UploadedFile{{File: memory.ThingsFile, Name: word, Data: []byte(word)}},
	)

	abandoned := [][]byte{[]byte(word)}
	require.NoError(w.T, w.Stores.Ledger.StageParts(w.T.Context(), w.Reviewer.WorkspaceID, "write_1", abandoned))

	memorytest.Must(w, v.Settings.Change, v.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyNever})
	v.Replace("price", "", "The price is "+word, "jane")
	memorytest.Must(w, v.Settings.Change, v.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyTrusted})
	for _, externalID := range []string{word, ""} {
		memorytest.SendMessage(w, ingest.Message{
			SourceID: "jane", ExternalID: externalID, Author: word, URL: said.URL, SentAt: time.Now().Add(-time.Hour),
			Text:        "The door code for the warehouse is " + word + ".",
			Attachments: []files.Attachment{{Name: word + ".bin", Data: []byte("\x00\x01" + word)}},
		})
	}
	// Only a failure, a model or a service outside writes these.
	v.SQL(strings.NewReplacer("WORD", word, "WORKSPACE", v.Agent.WorkspaceID).Replace(`
		UPDATE messages SET failure = 'WORD';
		INSERT INTO embeddings SELECT 'WORKSPACE', n, int4send(n), int4send(n) FROM generate_series(1, 10) AS n;
		INSERT INTO integrations (id, workspace_id, type, name, trust, settings, sealed, created_at)
			VALUES ('forum', 'WORKSPACE', '', '', '', '{}', '', now());
		INSERT INTO integration_lanes (integration_id, lane, last_skipped) VALUES ('forum', 'pull', 'WORD');
		INSERT INTO notification_targets (id, workspace_id, kind, name, host, address, secret, topics, revision, told_at, due_at, batch)
			VALUES ('hook', 'WORKSPACE', '', '', '', '', '', '{}', 0, now(), now(), 'pin: WORD')`))
}

// plantRun gives the word to a mail that another agent reads, and to a call that copies it.
func plantRun(w *memorytest.World, word string) (sender, action string) {
	w.Payables()
	r := memorytest.Run{World: w, Caller: w.As(memory.Agent("clerk", memory.Member, false)), Name: "monday"}
	mail := r.Read(memorytest.ListMail, `{"query": "`+word+`"}`, `[{"from": "j@example.com", "body": "`+word+`"}]`)
	return senderOf(r, mail.ID), r.Blocked(memorytest.Pay, `{"`+word+`": "`+word+`"}`, graph.ReasonTainted)
}

func TestAWordInEveryErasablePlaceIsErased(t *testing.T) {
	v := memorytest.NewTamperer(t)
	word := memorytest.Marker()
	plantCustomer(v, word)
	sender, call := plantRun(v.World, word)
	v.Fact("latest", "The shop opens at nine", memorytest.Team)
	v.Archive()
	v.Settle()
	before := storedTexts(t, v.Stores.DatabaseURL)

	memorytest.EraseSource(v.World, "jane")
	memorytest.EraseSource(v.World, sender)
	v.EraseNode(call)
	v.EraseNode("unlock")

	after := storedTexts(t, v.Stores.DatabaseURL)
	for place, fate := range declaredFates(t) {
		planted := strings.Contains(strings.Join(before[place], "\n"), word)
		assert.Equal(
			t, fate == "erasable", planted,
			"%s is declared %s. Only an erasable place, and each one, must be given the word.", place, fate,
		)
		if fate == "derived" {
			removed := func(value string) bool { return value != "" && !slices.Contains(after[place], value) }
			assert.True(t, slices.ContainsFunc(before[place], removed), "%s lost nothing", place)
		}
	}
	v.RequireGone(word)
	require.NotContains(t, fmt.Sprint(dbtest.Rows(t, v.Stores.DatabaseURL)), "Jane")
}
