package memory

import (
	"cmp"
	"context"
	"errors"
)

// MaxPageText is about how much of nodes' text one page holds. A thousand nodes can have a third of a gigabyte.
const MaxPageText = 4 << 20

// PageTooLarge is how a read says that its texts pass the caller's TextBudget.
type PageTooLarge struct {
	// Fits estimates how many nodes would not.
	Fits int
}

func (*PageTooLarge) Error() string { return "the page holds too much text" }

// page lets CallPaged reach the Page in any input that has one.
func (p *Page) page() *Page { return p }

// CallPaged runs an operation. If that reads a page, and the page would hold more than MaxPageText, it gives a shorter
// one, whose cursor leads to the rest.
func CallPaged[In, Out any](
	ctx context.Context, caller Caller, operation func(context.Context, Caller, In) (Out, error), in In,
) (Out, error) {
	paged, isPaged := any(&in).(interface{ page() *Page })
	if !isPaged {
		return operation(ctx, caller, in)
	}
	page := paged.page()
	for {
		// One entry is given whatever its size.
		caller.TextBudget = MaxPageText
		if page.Limit == 1 {
			caller.TextBudget = 0
		}
		forget := caller.Shown.checkpoint()
		out, err := operation(ctx, caller, in)
		tooLarge, over := errors.AsType[*PageTooLarge](err)
		if !over {
			return out, err
		}
		forget()
		page.Limit = max(1, min(tooLarge.Fits, cmp.Or(page.Limit, DefaultLimit)/2))
	}
}

// checkpoint returns a function that forgets what is added from now on, as for an answer that is not sent.
func (s *Shown) checkpoint() (forget func()) {
	if s == nil {
		return func() {}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	versions, sources := len(s.versions), len(s.sources)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.versions = s.versions[:versions]
		s.sources = s.sources[:sources]
	}
}
