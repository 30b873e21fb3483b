package reports

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/repair"
)

const dashboardDays = 30

// Dashboard is what needs a person now, apart from the review queue, and how the last days went.
type Dashboard struct {
	Counts *Overview
	// Blocked holds the oddest of the actions that wait, and then those that have waited longest.
	Blocked []ActionSummary
	// Expiring holds the soonest of Counts.Expiring.
	Expiring []Expiring
	// Repairs holds the changes that left most stale, and RepairsTotal counts all that left any.
	Repairs      []repair.Group
	RepairsTotal int
	FollowUps    *firewall.FollowUpGroups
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

func (s *Service) Dashboard(ctx context.Context, caller memory.Caller, _ struct{}) (*Dashboard, error) {
	queue, err := s.oddity.Waiting(ctx, caller)
	if err != nil {
		return nil, err
	}
	dashboard, err := engine.Query(ctx, s.engine, caller, nil, func(v *engine.View) (*Dashboard, error) {
		blocked := lists.Distinct(append(queue.Odd(v), blockedAfter(v, 0, memory.OverviewRows)...))
		dashboard := &Dashboard{
			Counts:    overview(v),
			Blocked:   actionSummaries(v, lists.First(blocked, memory.OverviewRows), queue),
			FollowUps: firewall.PageOfFollowUpGroups(v, paging.Window{Limit: memory.OverviewRows}),
			Days:      lastDays(v, dashboardDays),
			Setup:     setupOf(v),
		}
		dashboard.Expiring = lists.MapWith(v, lists.First(dueSoon(v), memory.OverviewRows), expiringOf)
		if dashboard.Counts.ToRepair > 0 {
			dashboard.Repairs = lists.MapWith(v, largestGroups(v.RepairGroups()), repair.ShowGroup)
			dashboard.RepairsTotal = len(v.RepairGroups())
		}
		return dashboard, nil
	})
	if err != nil {
		return nil, err
	}
	return dashboard, s.setQuietApart(ctx, caller, dashboard.Counts)
}

// largestGroups returns the few repair groups with the most steps, the older first among equals.
func largestGroups(repairGroups []graph.RepairGroup) (top []graph.RepairGroup) {
	for i := range repairGroups {
		at := len(top)
		for at > 0 && len(top[at-1].Steps) < len(repairGroups[i].Steps) {
			at--
		}
		if at < memory.OverviewRows {
			top = slices.Insert(top[:min(len(top), memory.OverviewRows-1)], at, repairGroups[i])
		}
	}
	return top
}

func lastDays(v *engine.View, count int) []Day {
	days := make([]Day, count)
	today := v.Now.Truncate(24 * time.Hour)
	for i := range days {
		date := today.AddDate(0, 0, i+1-count)
		days[i] = Day{v.Between(date.UnixMicro(), date.AddDate(0, 0, 1).UnixMicro()), date}
	}
	return days
}

func setupOf(v *engine.View) Setup {
	// Everything else rests on a fact, so the first version is one.
	setup := Setup{Fact: v.Totals().Versions > 0, MayCreateKey: v.Caller.Role.AtLeast(memory.Admin)}
	for s := graph.SourceSeq(1); s <= v.Totals().Sources && !setup.Complete(); s++ {
		source := v.Source(s)
		agent := memory.IsAgentID(source.ID)
		setup.Key = setup.Key || agent
		wrote := agent && len(v.VersionsOf(s)) > 0
		setup.Agent = setup.Agent || wrote || memory.IsAgentID(v.SourceID(source.Registrar))
		setup.Source = setup.Source || !memory.IsReservedID(source.ID)
	}
	// An agent that cites only itself is its own source.
	for s := graph.Seq(1); s <= v.Totals().Versions && !setup.Source; s++ {
		setup.Source = memory.IsAgentID(v.SourceID(v.From(s)))
	}
	return setup
}
