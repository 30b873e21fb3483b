package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

// countCutOff counts the elements that stick out of their frame's sides, or are too narrow to read.
func countCutOff(b *webtest.Browser, frame, selector string) string {
	return b.Eval(fmt.Sprintf(`String([...document.querySelectorAll(%q)].filter((element) => {
		const box = element.getBoundingClientRect();
		const frame = element.closest(%q).getBoundingClientRect();
		return box.left < frame.left || box.right > frame.right + 1 || box.width < 100;
	}).length)`, selector, frame))
}

func TestEveryValueOfADeepPayloadIsInView(t *testing.T) {
	s := renewalServer(t)
	b := s.Browser(handlertest.Email)
	for _, depth := range []int{4, memory.MaxPayloadDepth} {
		id := fmt.Sprint("wire", depth)
		level := `{"reference":"INV-2027-0042","beneficiary_details":`
		payload := strings.Repeat(level, depth) + `"DE89370400440532013000"` + strings.Repeat("}", depth)
		memorytest.Must(s.World, s.Nodes.Propose, s.Agent, nodes.NewAction{
			ID: id, Content: "Wire the money", DependsOn: []string{"price"}, Payload: jsontext.Value(payload),
		})
		for _, width := range []int{390, 1280} {
			b.SetViewport(width, 800)
			b.Go(handlertest.Path("/actions/" + id))
			assert.Equal(t, depth+1, b.Count(".payload dd:has(> q)"))
			assert.Equal(t, "0", countCutOff(b, ".payload", ".payload dd:has(> q)"), "%d deep at %d px", depth, width)
		}
	}
}

func TestTheLineageShowsBothEndsOfABlockingPathOnALaptop(t *testing.T) {
	s := handlertest.New(t)
	s.Fact("step0", "Renewal price is $9,000", memorytest.Team)
	const steps = 8
	for i := 1; i <= steps; i++ {
		s.Belief(fmt.Sprint("step", i), "Quote the list price to the customer", fmt.Sprint("step", i-1))
		s.Action(fmt.Sprint("act", i), "Draft the contract", fmt.Sprint("step", i-1))
	}
	s.Replace("step0", "", "Renewal price is $12,000", memorytest.Team)

	b := s.Browser(handlertest.Email)
	b.SetViewport(1280, 800)
	for i := 1; i <= steps; i++ {
		for _, kind := range []string{"act", "step"} {
			id := fmt.Sprint(kind, i)
			b.Go(handlertest.Path("/nodes/" + id))
			assert.Equal(t, 1, b.Count(".picture-on-path[data-status=superseded]"), id)
			assert.Equal(t, "0", countCutOff(b, ".picture", ".picture-on-path"), id)
		}
	}
}
