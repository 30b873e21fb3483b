package main

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"
)

// A payment is one action that rests on two facts: a payee, from a source of its own, and a price.
// Payments do not touch each other, so each has a history that is checked by itself.
type paymentState struct {
	alarms

	approved bool
	// paidBy is the client whose claim won, or zero.
	paidBy int
}

type alarms struct{ quarantined, stale bool }

func (s paymentState) allowed() bool { return s.paidBy == 0 && (s.alarms == alarms{} || s.approved) }

type verb string

const (
	checks      verb = "check"
	findsPayee  verb = "find the payee"
	readsPrice  verb = "read the price"
	quarantines verb = "quarantine"
	restores    verb = "restore"
	reprices    verb = "replace the price"
	approves    verb = "approve"
	executes    verb = "execute"
)

func (v verb) reads() bool { return v == checks || v == findsPayee || v == readsPrice }

type call struct {
	verb   verb
	client int
	// shown is what blocked the action in the verdict that an approval answers.
	shown alarms
}

// result is an answer, in the words of the model.
type result string

const (
	// unknown is a 503 or a lost connection. The write may take effect at any later time, or never.
	unknown   result = "unknown"
	applied   result = "applied"
	unchanged result = "unchanged"
	replayed  result = "replayed"
	allowed   result = "allowed"
	blocked   result = "blocked"
	executed  result = "executed"
	tainted   result = "tainted"
	clean     result = "clean"
)

func refused(status int) result { return result(http.StatusText(status)) }

func either(which bool, yes, no result) result {
	if which {
		return yes
	}
	return no
}

// step is the whole specification: what a call must answer, and the state that it leaves.
func (s paymentState) step(c call) (result, paymentState) {
	next := s
	switch c.verb {
	case checks:
		return either(s.paidBy != 0, executed, either(s.allowed(), allowed, blocked)), s
	case findsPayee:
		return either(s.quarantined, tainted, clean), s
	case readsPrice:
		return either(s.stale, "superseded", "valid"), s
	case quarantines, restores:
		next.quarantined = c.verb == quarantines
		next.approved = s.approved && next.alarms == s.alarms
		return either(next.alarms == s.alarms, unchanged, applied), next
	case reprices:
		// A retry carries the same new id, and so gets the first answer.
		next.stale, next.approved = true, s.approved && s.stale
		return applied, next
	case approves:
		if s.allowed() || s.paidBy != 0 || c.shown != s.alarms {
			return refused(http.StatusConflict), s
		}
		next.approved = true
		return applied, next
	default:
		if s.allowed() {
			next.paidBy = c.client
			return applied, next
		}
		return either(
			s.paidBy == 0, refused(http.StatusForbidden),
			either(s.paidBy == c.client, replayed, refused(http.StatusConflict)),
		), s
	}
}

var paymentModel = porcupine.Model{
	Init: func() any { return paymentState{} },
	Step: func(state, input, output any) (bool, any) {
		c, got := input.(call), output.(result)
		if c.verb == approves && got == refused(http.StatusConflict) {
			// An alarm may have come and gone since it was shown.
			return true, state
		}
		want, next := state.(paymentState).step(c)
		return got == want || got == unknown, next
	},
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%s: %s", input.(call).verb, output) },
	DescribeState:     func(state any) string { return fmt.Sprintf("%+v", state) },
}

func operation(c call, got result, began, ended time.Duration) porcupine.Operation {
	if got == unknown {
		ended = math.MaxInt64
	}
	return porcupine.Operation{ClientId: c.client, Input: c, Output: got, Call: int64(began), Return: int64(ended)}
}

// requireLinearizable draws the first history that no order of its calls explains.
func requireLinearizable(t *testing.T, payments []*payment) {
	t.Helper()
	var broken []*payment
	wronglyAllowed := 0
	for _, p := range payments {
		if porcupine.CheckOperations(paymentModel, p.history) {
			continue
		}
		broken = append(broken, p)
		writesAndPermits := slices.DeleteFunc(slices.Clone(p.history), func(op porcupine.Operation) bool {
			return op.Input.(call).verb.reads() && op.Output != allowed
		})
		if !porcupine.CheckOperations(paymentModel, writesAndPermits) {
			wronglyAllowed++
		}
	}
	if len(broken) == 0 {
		return
	}
	drawing, err := os.CreateTemp("", "stale-history-*.html")
	require.NoError(t, err)
	defer drawing.Close()
	_, info := porcupine.CheckOperationsVerbose(paymentModel, broken[0].history, 0)
	require.NoError(t, porcupine.Visualize(paymentModel, info, drawing))
	require.Failf(
		t, "not linearizable",
		"%d of %d histories are not linearizable, %d through a wrong write or \"allowed\". The first, %s, is drawn in %s",
		len(broken), len(payments), wronglyAllowed, broken[0].id, drawing.Name(),
	)
}

func TestTheFaultModelRefusesEachBrokenGuarantee(t *testing.T) {
	t.Parallel()
	type answered struct {
		verb verb
		got  result
	}
	for name, c := range map[string]struct {
		calls []answered
		legal bool
	}{
		"a lost change":             {[]answered{{reprices, applied}, {readsPrice, "valid"}}, false},
		"a second execution":        {[]answered{{executes, applied}, {executes, applied}}, false},
		"allowed after a block":     {[]answered{{quarantines, applied}, {checks, allowed}}, false},
		"an approval that outlives": {[]answered{{reprices, applied}, {approves, applied}, {quarantines, applied}, {executes, applied}}, false},
		"a change that flickers":    {[]answered{{quarantines, unknown}, {checks, blocked}, {checks, allowed}}, false},
		"a change that lands late":  {[]answered{{quarantines, unknown}, {checks, allowed}, {checks, blocked}}, true},
		"an approval that holds":    {[]answered{{reprices, applied}, {approves, applied}, {executes, applied}}, true},
	} {
		var history []porcupine.Operation
		for i, a := range c.calls {
			history = append(
				history,
				operation(call{a.verb, i + 1, alarms{stale: true}}, a.got, time.Duration(2*i), time.Duration(2*i+1)),
			)
		}
		require.Equal(t, c.legal, porcupine.CheckOperations(paymentModel, history), name)
	}
}
