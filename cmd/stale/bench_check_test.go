package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/trust"
)

// contender is one way of asking about an action.
type contender struct {
	samples

	ask   func(action int) handlertest.Response
	read  func(handlertest.Response) finding
	spent time.Duration
}

// contest holds every contender's times for the same actions.
type contest struct{ floor, rest, mcp, cte, walk *contender }

const (
	maxAsked = 1000
	// The contenders take turns, so that all meet the same noise. A slow one drops out when its time is spent.
	turnLength    = 25
	contenderTime = 1500 * time.Millisecond
)

func (w *world) contest(actions []int) contest {
	rest := handlertest.Decoded[finding]
	baseline := func(name string) *contender {
		return &contender{ask: func(action int) handlertest.Response { return w.get(route(name, action)) }, read: rest}
	}
	c := contest{
		floor: baseline("floor"), cte: baseline("cte"), walk: baseline("walk"),
		rest: &contender{ask: func(action int) handlertest.Response { return w.check(w.name(action)) }, read: rest},
		mcp: &contender{
			ask: func(action int) handlertest.Response {
				return tool(w, w.agent, "check_action", idArgument(w.name(action)))
			},
			read: func(response handlertest.Response) finding {
				return handlertest.Decoded[struct {
					Result struct {
						Content finding `json:"structuredContent"`
					} `json:"result"`
				}](response).Result.Content
			},
		},
	}
	for turn := range slices.Chunk(actions[:min(len(actions), maxAsked)], turnLength) {
		first := map[int]finding{}
		for _, one := range []*contender{c.rest, c.floor, c.mcp, c.cte, c.walk} {
			// A few calls that are not timed let the processes settle after the last contender.
			for range 3 {
				c.floor.ask(0)
			}
			for at, response := range one.takeTurn(turn) {
				found, action := one.read(response), turn[at]
				if one == c.rest {
					first[action] = found
					require.Equal(w, !w.blocked(action), found.Allowed, w.name(action))
				} else if one != c.floor {
					require.Equal(w, first[action], found, response.Path)
				}
			}
		}
	}
	return c
}

func (c *contender) takeTurn(actions []int) (responses []handlertest.Response) {
	for _, action := range actions {
		if c.spent < contenderTime {
			c.time(func() { responses = append(responses, c.ask(action)) })
			c.spent += c.samples[len(c.samples)-1]
		}
	}
	return responses
}

func (c contest) ahead(of *contender) float64 { return of.p(50) / c.rest.p(50) }

// margins holds how many times faster than walk and than CTE a check must be.
var margins = map[shape][2]float64{shallow: {4, 1.5}, layered: {20, 5}, chain: {20, 5}, vast: {50, 25}}

// timeChecks holds each shape to its target by the worse of its two verdicts.
func (r *rig) timeChecks(worlds []*world) {
	r.targets()
	details := r.table(
		"`check_action`, p50 / p99 in milliseconds", "Nodes", "Action", "Verdict", "Asked", "Floor", "REST", "MCP",
		"CTE", "Walk",
	)
	var overREST float64
	for _, w := range worlds {
		judged := w == worlds[len(worlds)-1]
		w.contest(w.actions(shallow, false)[:turnLength])
		for _, s := range shapes {
			var walk, cte, floor []float64
			for _, verdict := range []string{"allowed", "blocked"} {
				actions := w.actions(s, verdict == "blocked")
				if len(actions) == 0 {
					continue
				}
				c := w.contest(actions)
				details.add(count(len(w.nodes)), s.name, verdict, count(len(c.rest.samples)),
					c.floor.spread(99), c.rest.spread(99), c.mcp.spread(99), c.cte.spread(99), c.walk.spread(99))
				walk, cte, floor = append(walk, c.ahead(c.walk)), append(cte, c.ahead(c.cte)), append(floor, 1/c.ahead(c.floor))
				if judged {
					overREST = max(overREST, c.ahead(c.mcp))
				}
			}
			if !judged || len(walk) == 0 {
				continue
			}
			r.judge(
				"`check_action`, "+s.name,
				atLeast("%s times faster than walk", slices.Min(walk), margins[s][0]),
				atLeast("%s times faster than CTE", slices.Min(cte), margins[s][1]),
			)
			if s == shallow {
				r.judge("", atMost("%s times floor", slices.Max(floor), 1.5))
			}
		}
	}
	r.judge("`check_action` over MCP", atMost("%s times REST", overREST, 3))
}

// timeReplacement sets a replacement, which counts what it makes stale, and the check after it, against walks that do the same and write nothing.
func (r *rig) timeReplacement(w *world) {
	var ours, walks samples
	for _, fan := range w.fans {
		action := fan.actions[len(fan.actions)-1]
		require.True(r, w.allowed(w.name(action)))
		var walked finding
		walks.time(func() {
			walked = handlertest.Decoded[finding](w.get(route("dependents", fan.first)))
			w.get(route("walk", action))
		})
		ours.time(func() {
			require.Equal(r, walked.Affected, w.replace(w.name(fan.first), team).Affected)
			require.False(r, w.allowed(w.name(action)))
		})
	}
	r.judge(fmt.Sprintf("Replace a fact with %s dependents, to the first blocked check", count(len(w.nodes)/10)),
		atLeast(figure(ours.p(50))+" ms, %s times faster than walk", walks.p(50)/ours.p(50), 10))
}

const (
	churnTime     = 5 * time.Second
	churnInterval = 100 * time.Millisecond
)

// timeChurn asks about actions of every shape and verdict in turn, first in quiet and then among writes.
func (r *rig) timeChurn(w *world) {
	var pools [][]int
	for _, s := range shapes {
		pools = append(pools, w.actions(s, false), w.actions(s, true))
	}
	pools = slices.DeleteFunc(pools, func(pool []int) bool { return len(pool) == 0 })
	ask := func() (took samples) {
		for i, start := 0, time.Now(); time.Since(start) < churnTime; i++ {
			pool := pools[i%len(pools)]
			action := w.name(pool[i/len(pools)%len(pool)])
			took.time(func() { w.check(action) })
		}
		return took
	}
	quiet := ask()

	const rounds = int(churnTime / churnInterval)
	var suspects []string
	for round := range rounds {
		suspects = append(suspects, supplier(round%(w.sources/5)))
	}
	// Replacing a tainted fact would wait for review.
	victims := slices.DeleteFunc(slices.Clone(w.clusters), func(c cluster) bool {
		fact := w.nodes[c.first]
		return fact.replaced || fact.untrusted || slices.Contains(suspects, fact.source)
	})
	w.random.Shuffle(len(victims), func(i, j int) { victims[i], victims[j] = victims[j], victims[i] })
	var writers sync.WaitGroup
	every := func(write func(round int)) {
		writers.Go(func() {
			for round, start := 0, time.Now(); round < rounds; round++ {
				time.Sleep(time.Until(start.Add(time.Duration(round) * churnInterval)))
				write(round)
			}
		})
	}
	every(func(round int) {
		assert.Equal(r, memory.Applied, w.replace(w.name(victims[round].first), team).Outcome)
	})
	every(func(round int) {
		w.post("/sources/"+suspects[round]+"/quarantine", trust.SourceChange{ID: suspects[round]})
	})
	busy := ask()
	late := timed(writers.Wait)
	r.judge(
		"Checks while a fact is replaced and a source quarantined ten times a second",
		atMost("p50 "+figure(busy.p(50))+" ms, %s times quiet", busy.p(50)/quiet.p(50), 2),
		atMost(
			"p99 "+figure(busy.p(99))+" ms, %s times quiet; slowest "+figure(busy.p(100))+" ms",
			busy.p(99)/quiet.p(99), 5,
		),
		atLeast("%s of each write a second", float64(rounds)/(churnTime+late).Seconds(), 9.5),
	)
}
