package parts

import "stale/views/ui"

// ErasePath returns the address of the erase page, given that of the page of a node, a source or a recall.
func ErasePath(page string) string { return page + "/erase" }

// EraseThingPath returns the address of a thing's erase page. It is not under any recall, since a thing's name is the
// same in all of them.
func EraseThingPath(w ui.Workspace, id string) string {
	return ErasePath(ThingPage(w, id))
}

// EraseButton leads to the erase page, which asks before it erases anything.
func EraseButton(page string) ui.Btn {
	return ui.Btn{Label: "Erase…", Icon: "trash-2", Variant: ui.Quiet, Href: ErasePath(page)}
}
