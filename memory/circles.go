package memory

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Circle is all the sources that share a place, a sender or a mail domain, future ones included.
// From its first quarantine it has a source of its own, which says nothing and carries the alarm.
type Circle string

const (
	CirclePlace  Circle = "place"
	CircleSender Circle = "sender"
	CircleDomain Circle = "domain"
)

// circles is in the order of voiceParts.
var circles = []Circle{CirclePlace, CircleSender, CircleDomain}

func (Circle) Values() []string { return stringsOf(circles...) }

func (c Circle) id(part string) string { return ConnectorPrefix + string(c) + "." + part }

// around returns the id of this circle of a source, or "" if it is in none.
func (c Circle) around(sourceID string) string {
	parts, at := voiceParts(sourceID), slices.Index(circles, c)
	if parts == nil || parts[at] == teamPart || parts[at] == noPart {
		return ""
	}
	return c.id(parts[at])
}

// name takes the name of any source in the circle.
func (c Circle) name(sourceName string) string {
	who, where, _ := strings.Cut(sourceName, nameSeparator)
	switch who = strings.TrimSuffix(who, outsideMark); c {
	case CirclePlace:
		return "Everyone in " + where
	case CircleSender:
		return who + ", in every place"
	default:
		return "All mail from " + who[strings.LastIndex(who, "@")+1:]
	}
}

// circleOf returns the kind of circle that a source stands for, or "".
func circleOf(sourceID string) Circle {
	for _, circle := range circles {
		if strings.HasPrefix(sourceID, circle.id("")) {
			return circle
		}
	}
	return ""
}

// IsCircle reports whether the source stands for a whole place, sender or mail domain.
func (s *Source) IsCircle() bool { return circleOf(s.ID) != "" }

// circlesAround returns those of a source's circles that have ever been quarantined.
func (r *reading) circlesAround(sourceID string) (around []graph.SourceSeq) {
	for _, circle := range circles {
		if own := r.FindSource(circle.around(sourceID)); own != 0 {
			around = append(around, own)
		}
	}
	return around
}

func (r *reading) inCircle(circleID string) []graph.SourceSeq {
	circle := circleOf(circleID)
	return r.sourcesAmong(func(s graph.SourceSeq) bool { return circle.around(r.sourceID(s)) == circleID }, "")
}

// carriedWith returns the other sources that change when the circles among these are quarantined or restored.
// Restoring spares a source that was quarantined on its own account, or that another circle still covers.
func (r *reading) carriedWith(kind graph.MarkKind, changing ...graph.SourceSeq) (carried []graph.SourceSeq) {
	chosen := among(changing)
	covers := func(circle graph.SourceSeq) bool { return r.Quarantined(circle) && !chosen(circle) }
	for _, source := range changing {
		if circleOf(r.sourceID(source)) == "" {
			continue
		}
		for _, member := range r.inCircle(r.sourceID(source)) {
			quarantine := kind == graph.Quarantined && !r.Quarantined(member)
			restore := kind == graph.Restored && r.quarantinedWithCircle(member) && !slices.ContainsFunc(r.circlesAround(r.sourceID(member)), covers)
			if (quarantine || restore) && !chosen(member) {
				carried = append(carried, member)
			}
		}
	}
	return distinct(carried)
}

func (r *reading) quarantinedWithCircle(source graph.SourceSeq) bool {
	revisions := func(s graph.SourceSeq) (at []int64) {
		for _, m := range r.MarksOnSource(s) {
			if mark := r.Mark(m); mark.Kind == graph.Quarantined {
				at = append(at, mark.Revision)
			}
		}
		return at
	}
	if !r.Quarantined(source) {
		return false
	}
	last := slices.Max(revisions(source))
	return last == r.Source(source).Revision ||
		slices.ContainsFunc(r.circlesAround(r.sourceID(source)), func(circle graph.SourceSeq) bool { return slices.Contains(revisions(circle), last) })
}

// CircleView is one of the circles that a source is in.
type CircleView struct {
	Circle      Circle
	ID, Name    string
	Quarantined bool
}

// circleView is nil if the source is in no such circle.
func (r *reading) circleView(circle Circle, source graph.SourceSeq) *CircleView {
	id := circle.around(r.sourceID(source))
	if id == "" {
		return nil
	}
	view := &CircleView{Circle: circle, ID: id, Quarantined: r.Quarantined(r.FindSource(id))}
	r.withSourceText(source, func(text SourceText) { view.Name = circle.name(cmp.Or(text.Name, ErasedText+nameSeparator+ErasedText)) })
	return view
}

func (r *reading) circleViews(source graph.SourceSeq) []*CircleView {
	views := lists.Map(circles, func(circle Circle) *CircleView { return r.circleView(circle, source) })
	return slices.DeleteFunc(views, func(view *CircleView) bool { return view == nil })
}

// widened returns the circle that the quarantine of one source is widened to, unless that is
// quarantined already, and the sources in it that are not.
func (r *reading) widened(in Regrading, selected []graph.SourceSeq) (*CircleView, []graph.SourceSeq, error) {
	var view *CircleView
	if in.Grade == GradeQuarantine && len(selected) == 1 {
		view = r.circleView(in.Whole, selected[0])
	}
	if view == nil {
		return nil, nil, FieldErrorf(Invalid, "whole", "Only the quarantine of one source from a connector can cover its whole %s. Start from that source's page.", in.Whole)
	}
	changing := slices.DeleteFunc(r.inCircle(view.ID), r.Quarantined)
	if view.Quarantined {
		return nil, changing, nil
	}
	return view, changing, nil
}

// quarantineCircle marks the circle's own source, which it adds the first time.
func (d *draft) quarantineCircle(view *CircleView) error {
	own := d.FindSource(view.ID)
	if own == 0 {
		if err := d.fill(d.ctx); err != nil {
			return err
		}
		own = d.addSource(graph.Source{ID: view.ID, Registrar: d.self()}, SourceText{Name: view.Name, Type: string(view.Circle)})
	}
	d.addMark(graph.Mark{Kind: graph.Quarantined, Source: own})
	return nil
}
