package services_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"stale/handlers/api"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/services"
)

// A scenario is a small world and a series of calls, each with what must hold afterwards.
// A bug report should become one. See testdata/scenarios.
type scenario struct {
	Name string `yaml:"name"`
	// Given lists nodes as "fact ID from SOURCE" or "KIND ID on ID...". Each one's text is its id.
	Given []string `yaml:"given"`
	Steps []step   `yaml:"steps"`
}

type step struct {
	// Call is an operation's name, and With its fields. As is the vouching agent unless it says otherwise.
	Call string    `yaml:"call"`
	With yaml.Node `yaml:"with"`
	As   string    `yaml:"as"`
	// Wait moves the clock first.
	Wait time.Duration `yaml:"wait"`

	Refused memory.Code `yaml:"refused"`
	// Answer holds parts that the answer's JSON must contain.
	Answer []string `yaml:"answer"`
	// Expect maps ids to what describe says of them.
	Expect    map[string]string `yaml:"expect"`
	Plan      *[][]string       `yaml:"plan"`
	FollowUps *[]string         `yaml:"follow_ups"`
	Waiting   *int              `yaml:"waiting"`
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/scenarios/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			stores := memorytest.NewStores(t)
			service := stores.Service(t, services.Options{})
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			decoder := yaml.NewDecoder(strings.NewReader(string(content)))
			decoder.KnownFields(true)
			for {
				var s scenario
				err := decoder.Decode(&s)
				if errors.Is(err, io.EOF) {
					return
				}
				require.NoError(t, err)
				t.Run(s.Name, func(t *testing.T) { s.run(&stage{World: stores.World(t, service), noted: map[string]string{}}) })
			}
		})
	}
}

// stage replaces $item and $basis in a step with those of the last item queued, and $hash
// with the ancestry hash from the last check_action. $standing is the last standing approval.
type stage struct {
	*memorytest.World

	noted map[string]string
}

func (s scenario) run(w *stage) {
	for _, line := range s.Given {
		words := strings.Fields(line)
		in := nodes.Statement{Kind: graph.Kind(words[0]), ID: words[1], Content: words[1], DependsOn: words[3:]}
		if in.Kind == graph.Fact {
			in.SourceID, in.DependsOn = words[3], nil
		}
		memorytest.Must(w.World, w.Nodes.Add, w.Agent, nodes.NewNode{Statement: in})
	}
	require.NotEmpty(w.T, s.Steps)
	for i, step := range s.Steps {
		where := fmt.Sprintf("step %d (%s)", i+1, step.Call)
		w.Stores.Advance(step.Wait)
		if step.Call != "" {
			w.call(step, where)
		}
		w.check(step, where)
	}
	_, err := w.Verify(w.T.Context(), w.Agent.WorkspaceID)
	require.NoError(w.T, err)
}

func (w *stage) caller(name string) memory.Caller {
	actors := map[string]memory.Actor{
		"agent":    w.Agent.Actor,
		"reviewer": w.Reviewer.Actor,
		"member":   memory.Person("bo", "bo@example.com", memory.Member),
		"viewer":   memory.Person("vi", "vi@example.com", memory.Viewer),
		"other":    memory.Agent("other", memory.Member, true),
		"plain":    memory.Agent("plain", memory.Member, false),
	}
	require.Contains(w.T, actors, name)
	return w.As(actors[name])
}

func (w *stage) call(step step, where string) {
	var fields any
	require.NoError(w.T, step.With.Decode(&fields))
	encoded, err := json.Marshal(fields)
	require.NoError(w.T, err)
	w.noted["$soon"] = w.Stores.Now().Add(time.Hour).Format(time.RFC3339)
	arguments := os.Expand(string(encoded), func(name string) string { return w.noted["$"+name] })

	var call func(context.Context, memory.Caller, func(any) error) (any, error)
	for _, op := range api.Operations(w.Services) {
		if op.Name == step.Call {
			call = op.Call
		}
	}
	require.NotNil(w.T, call, where)
	before := w.Counts().Revision
	answer, err := call(
		w.T.Context(), w.caller(cmp.Or(step.As, "agent")),
		func(into any) error { return request.JSON([]byte(arguments), into) },
	)
	if step.Refused != 0 {
		require.True(w.T, step.Refused.Is(err), "%s: expected %d, got %v", where, step.Refused, err)
		require.Equal(w.T, before, w.Counts().Revision, "%s changed something", where)
		answer = memory.AsError(err)
	} else {
		require.NoError(w.T, err, where)
	}
	encoded, err = api.Encode(answer)
	require.NoError(w.T, err)
	for _, part := range step.Answer {
		require.Contains(w.T, string(encoded), part, where)
	}
	w.note(step, answer)
}

func (w *stage) note(step step, answer any) {
	var queued string
	switch answer := answer.(type) {
	case *memory.Verdict:
		if step.Call == "check_action" {
			w.noted["$hash"] = answer.AncestryHash
		}
	case *memory.Node:
		w.noted["$basis"] = answer.Basis
	case *memory.StandingApproval:
		w.noted["$standing"] = answer.ID
	case *memory.Source:
		queued = answer.ReviewID
	case *memory.Item:
		queued = answer.ID
	case *memory.Change:
		if answer.Outcome == memory.Queued {
			queued = answer.ReviewID
		}
	}
	if queued != "" {
		item := memorytest.Must(w.World, w.Review.Item, w.Reviewer, memory.IDQuery{ID: queued})
		maps.Copy(w.noted, map[string]string{"$item": item.ID, "$basis": item.Basis})
	}
}

func (w *stage) check(step step, where string) {
	for ref, want := range step.Expect {
		require.Equal(w.T, want, w.describe(ref), "%s: %s", where, ref)
	}
	if step.Plan != nil {
		layers := [][]string{}
		for _, layer := range memorytest.Must(w.World, w.Repair.Plan, w.Agent, memory.Page{}).Layers {
			var ids []string
			for _, node := range layer.Nodes {
				ids = append(ids, node.ID+map[bool]string{true: " needs a person"}[node.NeedsPerson])
			}
			layers = append(layers, ids)
		}
		require.Equal(w.T, *step.Plan, layers, where)
	}
	if step.FollowUps != nil {
		open := []string{}
		for _, item := range memorytest.Must(w.World, w.Firewall.FollowUps, w.Agent, memory.Page{}).Items {
			open = append(open, item.ID+" "+string(item.Cause.What))
		}
		require.Equal(w.T, *step.FollowUps, open, where)
	}
	if step.Waiting != nil {
		require.Equal(w.T, *step.Waiting, w.Counts().PendingReviews, where)
		require.Equal(w.T, *step.Waiting, memorytest.Must(w.World, w.Review.List, w.Agent, review.ListQuery{}).Total, where)
	}
}

// describe gives an action's state and blockers, as in "blocked; stale at pay>price", and
// any other node's status and taint.
func (w *stage) describe(ref string) string {
	node := w.Get(ref)
	if node.Kind != graph.Action {
		return string(node.Status) + map[bool]string{true: " tainted"}[node.Tainted]
	}
	verdict := w.Verdict(ref)
	require.Equal(
		w.T,
		verdict.State == graph.StateAllowed || verdict.State == graph.StateApproved || verdict.State == graph.StateCovered,
		verdict.Allowed,
	)
	parts := []string{string(verdict.State)}
	for _, blocker := range verdict.Blockers {
		parts = append(parts, fmt.Sprintf("%s at %s", blocker.Reason, strings.Join(blocker.Path, ">")))
	}
	return strings.Join(parts, "; ")
}
