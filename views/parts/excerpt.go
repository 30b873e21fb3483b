package parts

import "stale/views/ui"

const (
	// maxShown is how much of a text a page shows where it is not the subject. Its own page has it whole.
	maxShown = 400
	// maxContext is how much of what two long texts share is kept on each side of their difference.
	maxContext = 80
)

// Excerpt shortens a text that is shown among many others.
func Excerpt(text string) string { return ui.Truncate(text, maxShown) }

// Excerpts shortens two texts to where they differ, and reports whether some of the difference was cut off.
func Excerpts(before, after string) (shortBefore, shortAfter string, cut bool) {
	a := []rune(before)
	b := []rune(after)
	if max(len(a), len(b)) <= maxShown || before == after {
		return Excerpt(before), Excerpt(after), false
	}
	shorter := min(len(a), len(b))
	head := 0
	tail := 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	trim := func(text []rune) string {
		from := max(0, head-maxContext)
		to := len(text) - max(0, tail-maxContext)
		if len(text)-head-tail > maxShown {
			to = head + maxShown
			cut = true
		}
		part := string(text[from:to])
		if from > 0 {
			part = "…" + part
		}
		if to < len(text) {
			part += "…"
		}
		return part
	}
	shortBefore = trim(a)
	shortAfter = trim(b)
	return shortBefore, shortAfter, cut
}
