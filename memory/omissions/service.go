// Package omissions keeps an agent from clearing an action by leaving out where a value came from.
//
// If a payload holds an identifier, such as an account, that Stale knows only from tainted, waiting or rejected text,
// the action is made to rest on that text. From there on, the firewall treats it like any other ground.
package omissions

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/background"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/values"
)

// Store is what this package needs of Postgres. It keeps the Keys of each message and review item.
type Store interface {
	// Mentions returns, for each key, the newest few messages, waiting items and rejected items that have it.
	Mentions(ctx context.Context, workspace string, keys []int64) ([]Mention, error)
	// IndexOldMentions gives keys to some of the texts that have none yet, and reports whether there were any.
	IndexOldMentions(ctx context.Context) (bool, error)
}

// Mention is a text outside the graph that may hold an identifier.
type Mention struct {
	Key int64
	// ID is that of a review item, whose Status and Source are set, or of a message, whose SourceID is.
	ID       string
	Status   memory.ItemStatus
	Source   graph.SourceSeq
	SourceID string
	Text     string
}

// Keys returns the digests under which a text outside the graph is found.
func Keys(workspace, text string) []int64 {
	return lists.MapWith(workspace, values.IdentifierTokens(text), keyOf)
}

func keyOf(workspace, token string) int64 { return memory.Digest64(workspace, token) }

// Service holds the rule. It is safe for concurrent use.
type Service struct{ store Store }

func New(store Store) *Service { return &Service{store: store} }

// Jobs indexes the first release's texts when a server starts. If that fails, it tries again every hour.
func (s *Service) Jobs() []background.Job {
	return []background.Job{background.Periodic("index_old_mentions", time.Hour, s.IndexOldMentions)}
}

func (s *Service) IndexOldMentions(ctx context.Context) error {
	for {
		if more, err := s.store.IndexOldMentions(ctx); err != nil || !more {
			return err
		}
	}
}
