package calendar

import (
	"slices"
	"strings"
)

// Order is the order of day, month and year in a date that is all numbers.
type Order string

const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

var Orders = []Order{DayFirst, MonthFirst, YearFirst}

func (Order) Values() []string {
	return []string{string(DayFirst), string(MonthFirst), string(YearFirst)}
}

func (o Order) Words() string {
	return map[Order]string{DayFirst: "Day first", MonthFirst: "Month first", YearFirst: "Year first"}[o]
}

// Orders returns those in which a date that needs an order is a real day. A short year is looked for
// at the front only among hyphens, or if that order was chosen.
func (d Date) Orders(chosen Order) (fitting []Order) {
	if !d.NeedsOrder() {
		return nil
	}
	for _, order := range Orders {
		plausible := order != YearFirst || chosen == YearFirst || strings.Contains(d.Text, "-")
		if plausible && !d.Day(order).IsZero() {
			fitting = append(fitting, order)
		}
	}
	return fitting
}

// CommonOrders returns the orders that fit all the dates, each of which needs one.
// This is how 25/03/2026 settles the meaning of 03/04/2026 in the same column.
func CommonOrders(dates []Date, chosen Order) []Order {
	common := slices.Clone(Orders)
	for _, date := range dates {
		fitting := date.Orders(chosen)
		common = slices.DeleteFunc(common, func(order Order) bool { return !slices.Contains(fitting, order) })
	}
	return common
}
