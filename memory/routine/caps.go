package routine

import (
	"slices"
	"time"

	"stale/memory"
	"stale/memory/oddity"
)

const (
	// callsForCaps is how many of a tool's last calls the caps are drawn from.
	callsForCaps    = 10_000
	leastDailyCount = 10
)

// setCaps leaves room for the tool's busiest day. amount is the example's, in millionths.
func (d *Draft) setCaps(amount int64, ran []oddity.PastCall, waiting []time.Time) {
	moments := slices.Clone(waiting)
	amounts := []int64{amount}
	for _, call := range ran {
		moments = append(moments, call.At)
		if call.Amount > 0 {
			amounts = append(amounts, call.Amount)
		}
	}
	d.DailyCount = int(roundUp(int64(max(leastDailyCount, busiestDay(moments)))))
	if d.AmountField == "" {
		return
	}
	slices.Sort(amounts)
	// The largest tenth are left out, so that one great payment which a person approved does not set the limit.
	most := min(roundUp(max(amount, amounts[(len(amounts)-1)*9/10])), memory.MaxAmount)
	d.MaxAmount = memory.AmountOf(most)
	usual := amounts[(len(amounts)-1)/2]
	sum := min(roundUp(times(usual, d.DailyCount)), times(most, d.DailyCount))
	d.DailySum = memory.AmountOf(max(most, sum))
}

// times multiplies an amount, up to the largest that a cap can be.
func times(amount int64, count int) int64 {
	if amount > memory.MaxAmount/int64(count) {
		return memory.MaxAmount
	}
	return amount * int64(count)
}

// busiestDay counts the most moments that lie within 24 hours. It sorts them.
func busiestDay(moments []time.Time) (most int) {
	slices.SortFunc(moments, time.Time.Compare)
	first := 0
	for last, at := range moments {
		for at.Sub(moments[first]) >= 24*time.Hour {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

// roundUp returns the first of 1, 2, 5, 10, 20, 50 and so on that is no less than a number up to memory.MaxAmount.
func roundUp(number int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range [...]int64{1, 2, 5} {
			if step*power >= number {
				return step * power
			}
		}
	}
}
