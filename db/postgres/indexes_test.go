package postgres

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/reconcile"
)

// fillWorkspace takes a workspace's id and a number of rows, and gives each growing table that many.
const fillWorkspace = `
INSERT INTO workspaces (id, slug, name) VALUES ('%[1]s', '%[1]s', '');
INSERT INTO messages (workspace_id, id, key, revision, parent, digest, sender, sender_name, sender_person, sender_vouches,
    source_id, external_id, author, url, file_name, text, deleted, sent_offset, received_at)
SELECT '%[1]s', 'm' || n, 'k' || n, 1, 'p' || n, '', '', '', false, false, '', '', '', '', '', '', false, 0, now() FROM generate_series(1, %[2]d) AS n;
INSERT INTO message_claims (workspace_id, message_id, position, content, quote, confidence, outcome, fact, item, source, said_at, firm)
SELECT '%[1]s', 'm' || n, 0, '', '', 1, 'confirmed', n, 'i' || n, 1, now(), true FROM generate_series(1, %[2]d) AS n;
INSERT INTO review_items (workspace_id, id, kind, status, reasons, fact, source, proposal, fingerprint, opened, result)
SELECT '%[1]s', 'i' || n, 'add', (ARRAY['pending', 'rejected'])[1 + n %% 2], '{}', n, 1, '{}', 'f' || n, n, n FROM generate_series(1, %[2]d) AS n;
INSERT INTO embeddings SELECT '%[1]s', n, '', '' FROM generate_series(1, %[2]d) AS n;
INSERT INTO archives (workspace_id, versions) VALUES ('%[1]s', %[2]d);
INSERT INTO archived_texts SELECT '%[1]s', 3, n, '{}', '#' || n FROM generate_series(1, %[2]d) AS n;
INSERT INTO archived_identifiers SELECT '%[1]s', '#' || n %% 2, n FROM generate_series(1, %[2]d) AS n;
INSERT INTO archived_overflow SELECT '%[1]s', n, ARRAY[n] FROM generate_series(1, %[2]d) AS n;
INSERT INTO embedding_progress VALUES ('%[1]s', %[2]d);
INSERT INTO ledger (workspace_id, revision, at, actor, actor_name, verb, subject, count, note, previous, hash, body, texts)
SELECT '%[1]s', n, to_timestamp(n), 'a' || n %% 3, '', '', '', 1, '', '', '', '', '' FROM generate_series(1, %[2]d) AS n;`

func TestALookupReadsFewRowsInAWorkspaceThatThePlannerHasNotSeen(t *testing.T) {
	t.Parallel()
	store, err := Open(t.Context(), dbtest.DatabaseURL(t))
	require.NoError(t, err)
	defer store.Close()
	_, err = store.pool.Exec(
		t.Context(),
		`ALTER TABLE messages SET (autovacuum_enabled = false); ALTER TABLE message_claims SET (autovacuum_enabled = false);
		ALTER TABLE review_items SET (autovacuum_enabled = false); ALTER TABLE ledger SET (autovacuum_enabled = false);`+
			fmt.Sprintf(fillWorkspace, "old", 1000)+"ANALYZE;"+fmt.Sprintf(fillWorkspace, "new", 2000),
	)
	require.NoError(t, err)

	const w = "new"
	message, facts, items := &reconcile.MessageRecord{
		ID:       "m7",
		Key:      "k7",
		Revision: 2,
		State:    reconcile.MessageWaiting,
	}, []graph.Seq{
		7,
		8,
	}, []string{
		"i7",
		"i8",
	}
	for name, lookup := range map[string]func(context.Context) error{
		"Message":          func(ctx context.Context) error { return errOf(store.Message(ctx, w, "m7")) },
		"LatestMessage":    func(ctx context.Context) error { return errOf(store.LatestMessage(ctx, w, "k7")) },
		"ErasedMessages":   func(ctx context.Context) error { return errOf(store.ErasedMessages(ctx, w, time.Now())) },
		"AttachedKeys":     func(ctx context.Context) error { return errOf(store.AttachedKeys(ctx, w, "p7")) },
		"SaveMessageState": func(ctx context.Context) error { return store.SaveMessageState(ctx, w, message) },
		"Messages":         func(ctx context.Context) error { return errOf(store.Messages(ctx, w, "", 1<<62, 3)) },
		"Messages that wait": func(ctx context.Context) error {
			return errOf(store.Messages(ctx, w, reconcile.MessageWaiting, 1<<62, 3))
		},
		"Progress":              func(ctx context.Context) error { return errOf(store.Progress(ctx, w, []string{"m7", "m8"})) },
		"MessageClaims":         func(ctx context.Context) error { return errOf(store.MessageClaims(ctx, w, "m7", 0, 5)) },
		"EarlierClaims":         func(ctx context.Context) error { return errOf(store.EarlierClaims(ctx, w, message)) },
		"WithdrawEarlierClaims": func(ctx context.Context) error { return store.WithdrawEarlierClaims(ctx, w, message) },
		"ClaimsAbout":           func(ctx context.Context) error { return errOf(store.ClaimsAbout(ctx, w, facts, items, 5)) },
		"LastSaid":              func(ctx context.Context) error { return errOf(store.LastSaid(ctx, w, facts)) },
		"OutdatedBy":            func(ctx context.Context) error { return errOf(store.OutdatedBy(ctx, w, 7, 5)) },
		"Item":                  func(ctx context.Context) error { return errOf(store.Item(ctx, w, "i7")) },
		"ItemsByID":             func(ctx context.Context) error { return errOf(store.ItemsByID(ctx, w, items)) },
		"PendingItem":           func(ctx context.Context) error { return errOf(store.PendingItem(ctx, w, "none")) },
		"AnyPendingItem":        func(ctx context.Context) error { return errOf(store.AnyPendingItem(ctx, w, []string{"none", "other"})) },
		"RejectedItem":          func(ctx context.Context) error { return errOf(store.RejectedItem(ctx, w, "f7")) },
		"Entries":               func(ctx context.Context) error { return errOf(store.Entries(ctx, w, 6, 8)) },
		"RevisionAt":            func(ctx context.Context) error { return errOf(store.RevisionAt(ctx, w, time.Unix(7, 0))) },
		"ErasedSince":           func(ctx context.Context) error { return errOf(store.ErasedSince(ctx, w, 7)) },
		"Vectors":               func(ctx context.Context) error { return errOf(store.Vectors(ctx, w, facts)) },
		"Signs":                 func(ctx context.Context) error { return errOf(store.Signs(ctx, w, 6, 8)) },
		"Participants":          func(ctx context.Context) error { return errOf(store.Participants(ctx, w)) },
		"ArchivedTerms":         func(ctx context.Context) error { return errOf(store.ArchivedTerms(ctx, w, 6, 8)) },
		"ArchivedTexts": func(ctx context.Context) error {
			return errOf(store.ArchivedTexts(ctx, w, ledger.Keys{Versions: facts}))
		},
		"ArchivedHolders": func(ctx context.Context) error {
			return errOf(store.ArchivedHolders(ctx, w, 2000, []string{"#1", "#9"}, 5))
		},
		"ArchivedOverflowHolders": func(ctx context.Context) error {
			return errOf(store.ArchivedOverflowHolders(ctx, w, 2000, "+rare", 5))
		},
		"EraseFromArchive": func(ctx context.Context) error {
			return store.EraseFromArchive(ctx, w, ledger.Erasure{Reasons: []ledger.Remainder{{Version: 7}, {Version: 8}}})
		},
		"SaveItems": func(ctx context.Context) error {
			return store.SaveItems(ctx, w, []memory.ItemRecord{{ID: "i9", Status: memory.ItemRejected}})
		},
		"SaveProgress": func(ctx context.Context) error {
			return store.SaveProgress(ctx, w, []reconcile.Progress{{Message: "m9", State: reconcile.MessageDone}}, []reconcile.ClaimRecord{{Message: "m9", Position: 1}})
		},
		"Events at some revisions": func(ctx context.Context) error {
			_, _, err := store.Events(ctx, w, ledger.EventFilter{Revisions: []int64{7, 8}, Limit: 2})
			return err
		},
	} {
		for _, plans := range []string{"force_custom_plan", "force_generic_plan"} {
			require.NoError(t, store.InTransaction(t.Context(), func(ctx context.Context) error {
				tx, _ := ctx.Value(txKey{}).(pgx.Tx)
				// Reading these small tables whole can be cheapest, and stops being so as they grow.
				_, err := tx.Exec(ctx, "SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = "+plans)
				require.NoError(t, err)
				before := rowsRead(t, tx)
				err = lookup(ctx)
				assert.Less(t, rowsRead(t, tx)-before, 100, "%s with %s", name, plans)
				return err
			}), name)
		}
	}
}

func errOf[T any](_ T, err error) error { return err }

// rowsRead counts the rows of tables and indexes that a transaction has gone through.
func rowsRead(t *testing.T, tx pgx.Tx) (rows int) {
	t.Helper()
	row := tx.QueryRow(
		t.Context(),
		`SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = current_schema()::regnamespace`,
	)
	require.NoError(
		t,
		row.Scan(&rows),
	)
	return rows
}
