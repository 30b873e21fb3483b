package parts

import (
	"net/url"

	"stale/views/ui"
)

// ErasePath takes the address of the page of a node, a source or a recall.
func ErasePath(page string) string { return page + "/erase" }

// EraseThingPath stands apart from any recall, since a thing's name is the same in all of them.
func EraseThingPath(w ui.Workspace, id string) string {
	return ErasePath(w.Path("/things/" + url.PathEscape(id)))
}

// EraseButton leads from that page to the one that asks first.
func EraseButton(page string) ui.Btn {
	return ui.Btn{Label: "Erase…", Icon: "trash-2", Variant: ui.Quiet, Href: ErasePath(page)}
}
