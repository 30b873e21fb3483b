package recall_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/services"
)

var (
	incidents = flag.Int("incidents", 12, "how many incidents to generate")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first incident")
)

// score compares recalls with the generator's record.
type score struct {
	units, blanket int
	counts         recall.DispositionCounts
	// falselyReaffirmed and missed count the units that should have been stopped, and were let go.
	falselyReaffirmed, missed int
	// recipients counts those who should be told, late those of them reached after closing, and untold those who were not.
	recipients, late, untold int
	// differences holds every other way in which a recall differs from the record.
	differences []string
}

func (s *score) add(w *memorytest.World, seed uint64, g *incident) {
	g.load(w)
	report := finished(w, memorytest.Must(w, w.Recalls.Start, w.Reviewer, g.recall).ID)
	verdicts, told := g.truth()
	differs := func(format string, args ...any) {
		s.differences = append(s.differences, fmt.Sprintf("seed %d: ", seed)+fmt.Sprintf(format, args...))
	}
	for _, unit := range report.Units {
		want := verdicts[unit.ID]
		*s.counts.Of(unit.Disposition)++
		switch {
		case unit.Disposition == policy.Reaffirmed && want != policy.Reaffirmed:
			s.falselyReaffirmed++
		case unit.Disposition == policy.Unaffected && want.Stops():
			s.missed++
		}
		if held := w.Verdict("ship-"+unit.ID).State == graph.StateHeld; unit.Disposition != want || held != want.Stops() {
			differs("%s is %s with its action held %v, and should be %s", unit.ID, unit.Disposition, held, want)
		}
		if unit.Disposition != policy.Unaffected && (len(unit.Path) < 2 || unit.Path[len(unit.Path)-1] != unit.ID) {
			differs("%s has the path %v", unit.ID, unit.Path)
		}
	}
	s.units, s.blanket = s.units+len(report.Units), s.blanket+report.Blanket
	for _, notice := range report.Notices {
		if !slices.Equal(slices.Sorted(slices.Values(notice.Units)), slices.Sorted(slices.Values(told[notice.Recipient]))) {
			differs("%s is told of %v, and should be of %v", notice.Recipient, notice.Units, told[notice.Recipient])
		}
	}
	if len(report.Notices) != len(told) {
		differs("%d are told, and %d should be", len(report.Notices), len(told))
	}

	memorytest.Must(w, w.Recalls.Close, w.Reviewer, recall.Ending{ID: report.ID})
	late, mustHear := g.sellLate(verdicts)
	memorytest.Must(w, w.Importer.Import, w.Reviewer, late)
	s.late += len(mustHear)
	for customer := range told {
		mustHear[customer] = true
	}
	s.recipients += len(mustHear)
	for _, notice := range finished(w, report.ID).Notices {
		if !mustHear[notice.Recipient] || notice.State != recall.NoticeDraft {
			differs(
				"%s has a notice that is %s, and should have a draft: %v",
				notice.Recipient,
				notice.State,
				mustHear[notice.Recipient],
			)
		}
		delete(mustHear, notice.Recipient)
	}
	s.untold += len(mustHear)
}

func scoreIncidents(t *testing.T, count int, options services.Options) score {
	stores := memorytest.NewStores(t)
	service := stores.Service(t, options)
	var s score
	for seed := *firstSeed; seed < *firstSeed+uint64(count); seed++ {
		w := stores.World(t, service)
		s.add(w, seed, generate(seed, 5+int(seed*7919%56)))
		require.NoError(t, w.Forget(t.Context(), w.Reviewer.WorkspaceID))
	}
	t.Logf(
		"%d incidents, %d batches, %+v; %d falsely reaffirmed, %d missed; held %.1f%% and escalated %.1f%% of the blanket recall's %d",
		count,
		s.units,
		s.counts,
		s.falselyReaffirmed,
		s.missed,
		100*float64(s.counts.Held)/float64(s.blanket),
		100*float64(s.counts.Escalated)/float64(s.blanket),
		s.blanket,
	)
	t.Logf("%d recipients, %d of them reached after closing; %d not told", s.recipients, s.late, s.untold)
	return s
}

func TestGeneratedIncidentsAreJudgedAsTheyWerePlanted(t *testing.T) {
	t.Parallel()
	s := scoreIncidents(t, *incidents, services.Options{})
	assert.Zero(t, s.falselyReaffirmed)
	assert.Zero(t, s.missed)
	assert.Zero(t, s.untold)
	assert.Positive(t, s.late)
	assert.Empty(t, s.differences)
	for _, verdict := range policy.Dispositions {
		assert.Positive(t, *s.counts.Of(verdict), "no unit was %s", verdict)
	}
	assert.Less(t, s.counts.Held+s.counts.Escalated, s.blanket)
}

func TestAPolicyThatAlwaysReaffirmsIsCaught(t *testing.T) {
	t.Parallel()
	lenient := func(c *policy.Case, pack policy.Pack, sideways bool, rulings policy.Rulings) policy.Findings {
		findings := policy.Judge(c, pack, sideways, rulings)
		for i := range findings.Judgments {
			findings.Judgments[i].Disposition = policy.Reaffirmed
		}
		for i, outcome := range findings.Outcomes {
			if outcome.Disposition.Stops() {
				findings.Outcomes[i].Disposition = policy.Reaffirmed
			}
		}
		return findings
	}
	assert.Positive(t, scoreIncidents(t, max(2, *incidents/10), services.Options{Judge: lenient}).falselyReaffirmed)
}
