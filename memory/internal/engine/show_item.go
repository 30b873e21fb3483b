package engine

import (
	"cmp"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

// ShowItem builds the answer for a review item.
func (v *View) ShowItem(record memory.ItemRecord) *memory.Item {
	v.Caller.Shown.AddSource(record.Source)
	text := record.Text
	text.Content = record.Kind.Shown(text.Content)
	item := &memory.Item{
		ID:       record.ID,
		Kind:     record.Kind,
		Status:   record.Status,
		Quiet:    record.Quiet,
		Reasons:  record.Reasons,
		Source:   v.ShowSource(record.Source),
		Disputes: record.Disputes(),
		Basis:    v.Basis(v.SubjectOfItems(record)),
		Filed:    v.ShowAct(v.Mark(record.Opened)),
		New: memory.ItemText{
			Content:    text.Content,
			Quote:      cmp.Or(text.Quote, text.Content),
			Author:     text.Author,
			URL:        text.URL,
			SourceID:   v.SourceID(record.Source),
			Correction: record.Correction,
			MessageID:  record.Message,
			ValidFrom:  record.ValidFrom,
			ValidUntil: record.ValidUntil,
		},
	}
	item.New.ObservedAt, _ = time.Parse(time.RFC3339Nano, text.ObservedAt)
	old := record.Fact
	if record.Status == memory.ItemPending {
		old = v.Newest(old)
		item.Affected = len(v.EffectOfItem(record).Affected)
		item.Candidates = lists.Map(lists.Map(record.Candidates, v.Newest), v.ShowNode)
	} else {
		item.Decided = v.ShowAct(v.Mark(record.Closed))
	}
	if record.Result != 0 {
		old = cmp.Or(v.Version(record.Result).Supersedes, old)
		item.Result = v.ShowNode(record.Result)
		item.KeptBoth = v.KeptBoth(record)
	}
	if old != 0 {
		item.Old = v.ShowNode(old)
		item.Moved = old != record.Fact
	}
	return item
}

// KeptBoth reports whether a reviewer added a proposed replacement as a fact of its own, and kept the old one.
func (v *View) KeptBoth(item memory.ItemRecord) bool {
	return item.Kind == memory.ItemReplace && item.Result != 0 && v.Version(item.Result).Supersedes == 0 &&
		v.LastMark(item.Result, graph.Announced).Item == ""
}
