package memory

import (
	"context"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

const (
	// AgendaRows is how much of each list the overview shows.
	AgendaRows = 5
	agendaDays = 30
)

// Agenda is what needs a person now, apart from the review queue, and how the last days went.
type Agenda struct {
	Counts *Overview
	// Blocked holds the actions that have waited longest.
	Blocked []ActionSummary
	// Repairs holds the changes that left most stale, and RepairsTotal counts all that left any.
	Repairs      []Fallout
	RepairsTotal int
	FollowUps    *FollowUpGroups
	// Days ends with today.
	Days  []Day
	Setup Setup
}

// Day is a day in UTC.
type Day struct {
	graph.Period

	Date time.Time
}

// Setup says which of a new workspace's first steps have happened.
type Setup struct {
	// Key is set once an agent has been given one, and Agent once an agent has written with it.
	Key, Agent   bool
	Source, Fact bool
	// MayCreateKey says whether the caller can take the first step.
	MayCreateKey bool
}

func (s Setup) Complete() bool { return s.Key && s.Agent && s.Source && s.Fact }

func (s *Service) Agenda(ctx context.Context, caller Caller, _ struct{}) (*Agenda, error) {
	return query(ctx, s, caller, nil, func(r *reading) (*Agenda, error) {
		agenda := &Agenda{
			Counts: r.overview(), Blocked: lists.Map(r.blockedAfter(0, AgendaRows), r.actionSummary),
			FollowUps: r.followUpGroups(window{limit: AgendaRows}), Days: r.lastDays(agendaDays), Setup: r.setup(),
		}
		if agenda.Counts.Stale > 0 {
			agenda.Repairs, agenda.RepairsTotal = lists.Map(widest(r.Fallouts()), r.fallout), len(r.Fallouts())
		}
		return agenda, nil
	})
}

// widest returns the few fallouts with most steps, the older first among equals.
func widest(fallouts []graph.Fallout) (top []graph.Fallout) {
	for i := range fallouts {
		at := len(top)
		for at > 0 && len(top[at-1].Steps) < len(fallouts[i].Steps) {
			at--
		}
		if at < AgendaRows {
			top = slices.Insert(top[:min(len(top), AgendaRows-1)], at, fallouts[i])
		}
	}
	return top
}

func (r *reading) lastDays(count int) []Day {
	days, today := make([]Day, count), r.moment.Truncate(24*time.Hour)
	for i := range days {
		date := today.AddDate(0, 0, i+1-count)
		days[i] = Day{r.Between(date.UnixMicro(), date.AddDate(0, 0, 1).UnixMicro()), date}
	}
	return days
}

func (r *reading) setup() Setup {
	// Everything else rests on a fact, so the first version is one.
	setup := Setup{Fact: r.Totals().Versions > 0, MayCreateKey: r.caller.Role.AtLeast(Admin)}
	for s := graph.SourceSeq(1); s <= r.Totals().Sources && !setup.Complete(); s++ {
		source := r.Source(s)
		agent := isAgent(source.ID)
		setup.Key = setup.Key || agent
		setup.Agent = setup.Agent || agent && len(r.VersionsOf(s)) > 0 || isAgent(r.sourceID(source.Registrar))
		setup.Source = setup.Source || !reserved(source.ID)
	}
	// An agent that cites only itself is its own source.
	for v := graph.Seq(1); v <= r.Totals().Versions && !setup.Source; v++ {
		setup.Source = isAgent(r.sourceID(r.From(v)))
	}
	return setup
}
