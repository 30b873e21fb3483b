package nodes

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/forecasts"
	"stale/memory/lists"
)

// Edit is something that a person can do to a node by hand.
type Edit string

const (
	// EditConfirm rechecks a stale node as it stands.
	EditConfirm Edit = "confirm"
	// EditReplace gives a node new words, and EditRewire other grounds.
	EditReplace   Edit = "replace"
	EditRewire    Edit = "rewire"
	EditRetract   Edit = "retract"
	EditReject    Edit = "reject"
	EditEndorse   Edit = "endorse"
	EditReinstate Edit = "reinstate"
	// EditRenew gives a fact that expires more time.
	EditRenew Edit = "renew"
	// EditBuild rests a new node on it.
	EditBuild Edit = "build"
)

func (Edit) Values() []string {
	return lists.Strings(
		EditConfirm, EditReplace, EditRewire, EditRetract, EditReject, EditEndorse, EditReinstate, EditRenew, EditBuild,
	)
}

func MayEdit(v *engine.View) bool { return !v.Past && memory.Editors.Check(v.Caller.Actor) == nil }

// OfferedEdits says which buttons to offer. Each operation still decides for itself.
func OfferedEdits(v *engine.View, s graph.Seq) []Edit {
	if !MayEdit(v) {
		return nil
	}
	var edits []Edit
	offer := func(edit Edit, possible bool) {
		if possible {
			edits = append(edits, edit)
		}
	}
	fact := v.Kind(s) == graph.Fact
	current := v.Current(s)
	open := v.Newest(s) == s && !v.HasRun(s)
	grounded := !slices.ContainsFunc(v.Parents(s), func(parent graph.Seq) bool {
		return v.Status(v.Newest(parent)) != graph.StatusValid
	})
	offer(EditConfirm, v.Status(s) == graph.StatusStale && grounded)
	offer(EditRenew, current && v.Expiry(s) != 0)
	offer(EditEndorse, fact && current && !v.Endorsed(s) && !v.TrustedWhenRestored(v.From(s)))
	offer(EditReinstate, open && !current && grounded && !v.Erased(s))
	offer(EditReplace, open && grounded && !v.Erased(s))
	offer(EditRewire, open && !fact && !v.Erased(s))
	offer(EditRetract, open && current && v.Kind(s) != graph.Action)
	offer(EditReject, open && current && v.Kind(s) == graph.Action)
	offer(EditBuild, v.Status(s) == graph.StatusValid && (v.Kind(s) != graph.Action || v.HasRun(s)))
	return slices.DeleteFunc(edits, func(edit Edit) bool { return v.Traced(s) && !appliesToTraced(v, s, edit) })
}

// appliesToTraced leaves out the edits that would rewrite what Stale saw in a run.
func appliesToTraced(v *engine.View, s graph.Seq, edit Edit) bool {
	if v.Kind(s) == graph.Action {
		return edit == EditReject || edit == EditBuild
	}
	return edit == EditRetract && !memory.IsExposureID(v.ID(s))
}

// ForecastEdit says what an edit of a version would block or let run. Every edit but an endorsement or a renewal ends the
// version, so they all have the same forecast.
func ForecastEdit(v *engine.View, s graph.Seq, edit Edit) *memory.Forecast {
	if edit == EditEndorse {
		return forecasts.OfTaint(v, v.EffectOfChanging(s), v.SupposingEndorsed(s))
	}
	if edit == EditRenew {
		return forecasts.OfTaint(v, v.EffectOfChanging(s), v.SupposingRenewed(s))
	}
	return forecasts.OfChanging(v, s)
}
