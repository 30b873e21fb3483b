package diagram

import (
	"cmp"
	"slices"
)

// untangle orders each column by the mean rank of its neighbours, sweeping to and fro, and
// keeps the order with the fewest crossings. It returns their number.
func untangle(columns [][]*slot) int {
	const passes = 12
	for _, column := range columns {
		centreStrong(column)
		rank(column)
	}
	var best [][]*slot
	fewest := -1
	for pass := 0; pass < passes && fewest != 0; pass++ {
		for i := 1; i < len(columns); i++ {
			if pass%2 == 0 {
				sortBy(columns[len(columns)-1-i], func(s *slot) []neighbour { return s.after })
			} else {
				sortBy(columns[i], func(s *slot) []neighbour { return s.before })
			}
		}
		for swapped := true; swapped; {
			swapped = false
			for _, column := range columns {
				swapped = swapNeighbours(column) || swapped
			}
		}
		if count := crossings(columns); fewest < 0 || count < fewest {
			fewest = count
			best = nil
			for _, column := range columns {
				best = append(best, slices.Clone(column))
			}
		}
	}
	copy(columns, best)
	raiseStrong(columns)
	return fewest
}

// raiseStrong turns the order upside down if that brings the strong slots nearer the top, where they are seen first.
func raiseStrong(columns [][]*slot) {
	lowness := 0
	for _, column := range columns {
		for i, s := range column {
			if s.strong {
				lowness += 2*i - (len(column) - 1)
			}
		}
	}
	if lowness > len(columns) {
		for _, column := range columns {
			slices.Reverse(column)
		}
	}
}

// centreStrong starts the strong slots in the middle, where they stay unless that costs a crossing.
func centreStrong(column []*slot) {
	strong := slices.DeleteFunc(slices.Clone(column), func(s *slot) bool { return !s.strong })
	others := slices.DeleteFunc(slices.Clone(column), func(s *slot) bool { return s.strong })
	copy(column, slices.Insert(others, len(others)/2, strong...))
}

func rank(column []*slot) {
	for i, s := range column {
		s.rank = i
	}
}

// sortBy leaves a slot with no neighbour on that side where it is.
func sortBy(column []*slot, side func(*slot) []neighbour) {
	mean := func(s *slot) float64 {
		sum := 0
		for _, n := range side(s) {
			sum += n.rank
		}
		return float64(sum) / float64(len(side(s)))
	}
	moving := slices.DeleteFunc(slices.Clone(column), func(s *slot) bool { return len(side(s)) == 0 })
	slices.SortStableFunc(moving, func(a, b *slot) int { return cmp.Compare(mean(a), mean(b)) })
	for i, s := range column {
		if len(side(s)) > 0 {
			column[i] = moving[0]
			moving = moving[1:]
		}
	}
	rank(column)
}

// swapNeighbours reports whether it removed a crossing.
func swapNeighbours(column []*slot) (swapped bool) {
	between := func(upper, lower *slot) int {
		return crossed(upper.before, lower.before) + crossed(upper.after, lower.after)
	}
	for i := 1; i < len(column); i++ {
		if upper, lower := column[i-1], column[i]; between(lower, upper) < between(upper, lower) {
			column[i-1], column[i], swapped = lower, upper, true
			lower.rank = i - 1
			upper.rank = i
		}
	}
	return swapped
}

// crossed counts the crossings between the lines of an upper slot and those of a lower one.
func crossed(upper, lower []neighbour) (count int) {
	for _, a := range upper {
		for _, b := range lower {
			if a.rank > b.rank {
				count++
			}
		}
	}
	return count
}

func crossings(columns [][]*slot) (count int) {
	for _, column := range columns {
		for i, upper := range column {
			for _, lower := range column[i+1:] {
				count += crossed(upper.after, lower.after)
			}
		}
	}
	return count
}
