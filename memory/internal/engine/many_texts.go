package engine

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// fetchedTexts holds the texts of versions for a write that needs more of them than it should fetch under the lock.
type fetchedTexts struct {
	texts map[graph.Seq]memory.NodeText
	// revision is that from which on an erasure outdates them.
	revision int64
}

// manyTexts has the engine fetch texts without the lock, and then decide the write again.
type manyTexts struct{ versions []graph.Seq }

func (*manyTexts) Error() string { return "many texts must be fetched first" }

// fetch returns the texts that the view wants.
func (v *View) fetch(ctx context.Context) (ledger.Texts, error) {
	if v.fetched == nil {
		return v.engine.graphs.Texts(ctx, v.Caller.WorkspaceID, v.position, v.keys)
	}
	keys := v.keys
	keys.Versions = slices.DeleteFunc(slices.Clone(keys.Versions), func(s graph.Seq) bool {
		_, known := v.fetched.texts[s]
		return known
	})
	if len(keys.Versions)*recordWeight > v.engine.options.PartWeight {
		return ledger.Texts{}, &manyTexts{keys.Versions}
	}
	texts, err := v.engine.graphs.Texts(ctx, v.Caller.WorkspaceID, v.position, keys)
	if err != nil {
		return texts, err
	}
	v.fetched.keep(keys.Versions, texts.Versions)
	texts.Versions = lists.Map(v.keys.Versions, func(s graph.Seq) memory.NodeText { return v.fetched.texts[s] })
	return texts, nil
}

func (f *fetchedTexts) keep(versions []graph.Seq, texts []memory.NodeText) {
	if f.texts == nil {
		f.texts = make(map[graph.Seq]memory.NodeText, len(versions))
	}
	for i, s := range versions {
		f.texts[s] = texts[i]
	}
}

func (e *Engine) fetchFor(ctx context.Context, c *command, versions []graph.Seq) error {
	return e.askGraph(ctx, c.caller, func(at ledger.Position) error {
		texts, err := e.graphs.Texts(ctx, c.caller.WorkspaceID, at, ledger.Keys{Versions: versions})
		if err == nil {
			c.fetched.keep(versions, texts.Versions)
		}
		return err
	})
}

// dropErasedTexts keeps a write from copying a text that has been erased since it was fetched.
func (tx *Tx) dropErasedTexts() error {
	fetched := tx.command.fetched
	if len(fetched.texts) == 0 {
		return nil
	}
	erased, err := tx.engine.ledger.ErasedSince(tx.Ctx, tx.Caller.WorkspaceID, fetched.revision)
	if erased {
		fetched.texts = nil
	}
	return err
}
