package ledger

import (
	"context"
	"sync/atomic"
)

// The query that authenticates a request also returns the ledger's head, which spares each read a query of its own.
// Once the request has made any other query, it may hold rows that are newer than that head.
// So the store notes each query in the context, and the engine then asks for the head again.

type queriedKey struct{}

// WatchQueries returns a context in which the head that was just read may be reused, until the next query.
func WatchQueries(ctx context.Context) context.Context {
	return context.WithValue(ctx, queriedKey{}, new(atomic.Bool))
}

// NoteQuery records that the request has made a query. A store calls it before each one.
func NoteQuery(ctx context.Context) {
	if queried, watched := ctx.Value(queriedKey{}).(*atomic.Bool); watched {
		queried.Store(true)
	}
}

// MayHaveQueried is false only for a context from WatchQueries in which no query has been noted.
func MayHaveQueried(ctx context.Context) bool {
	queried, watched := ctx.Value(queriedKey{}).(*atomic.Bool)
	return !watched || queried.Load()
}
