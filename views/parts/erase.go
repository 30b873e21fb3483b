package parts

import "stale/views/ui"

// ErasePath takes the address of a node's or a source's page.
func ErasePath(page string) string { return page + "/erase" }

// EraseButton leads from that page to the one that asks first.
func EraseButton(page string) ui.Btn {
	return ui.Btn{Label: "Erase…", Icon: "trash-2", Variant: ui.Quiet, Href: ErasePath(page)}
}
