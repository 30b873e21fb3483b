package engine

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"stale/memory/graph"
	"stale/memory/ledger"
)

// sized is a value that can say how much memory it holds.
type sized interface{ Bytes() int64 }

// textless is a value that holds nothing from which a text could be told, and so need not go when one is erased.
type textless interface{ OutlastsErasure() }

// beside holds what features keep with a snapshot, by type.
type beside struct{ values sync.Map }

// Beside returns the workspace's one value of type T, in which a feature may keep what it has worked out from the
// texts of versions. Readers share it. It counts towards the snapshot's size, and is lost with the snapshot or when
// a text is erased.
func Beside[T any, P interface {
	*T
	sized
}](v *View) P {
	value, _ := v.beside.values.LoadOrStore(reflect.TypeFor[T](), P(new(T)))
	kept, _ := value.(P)
	return kept
}

// DropBeside has Beside start a new value in place of this one.
func DropBeside[T any](v *View, value *T) {
	v.beside.values.CompareAndDelete(reflect.TypeFor[T](), value)
}

func (b *beside) bytes() (total int64) {
	for _, value := range b.values.Range {
		if kept, ok := value.(sized); ok {
			total += kept.Bytes()
		}
	}
	return total
}

// besideAfter returns what is kept once the snapshot has become view, by the addition of some records.
func (s *snapshot) besideAfter(view *graph.View, added graph.Records, at ledger.Position) *beside {
	erases := slices.ContainsFunc(added.Marks, func(m graph.Mark) bool { return m.Kind == graph.Erased })
	if view != s.view {
		return &beside{}
	}
	// The erasure of a source's name leaves no mark.
	if !erases && at.Erased == s.position.Erased {
		return s.beside
	}
	kept := &beside{}
	for key, value := range s.beside.values.Range {
		if _, outlasts := value.(textless); outlasts {
			kept.values.Store(key, value)
		}
	}
	return kept
}

// Reweigh keeps the snapshots to their budget after what lies beside one has grown.
func (e *Engine) Reweigh(ctx context.Context, workspaceID string) error {
	w := e.workspace(workspaceID)
	return w.inTurn(ctx, func() error {
		e.keepToBudget(w)
		return nil
	})
}
