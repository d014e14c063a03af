package gh

import (
	"errors"
	"math"
	"sync"
	"time"
)

// ErrShare is the ErrBudget of a client that has used its Share, while the whole budget may have more.
var ErrShare error = &BudgetError{Detail: " that is one repository's share"}

// Share is the part of a budget that one repository gets. The zero value is all of it.
type Share struct {
	MaxRequests int // 0 for no limit
	// Until is when the share ends, or zero. What is under way by then is finished, and MinRequests may be sent anyway.
	Until       time.Time
	MinRequests int
}

// For returns a client for a repository, which keeps to a share of this one's budget. The two have one token, one rate
// limit and one pace.
func (c *Client) For(repo string, share Share) (*Client, error) {
	through := *c.transport
	through.share = &allowance{Share: share}
	return newClient(c.apiURL, c.token, repo, &through, c.blobs)
}

// IsWholeBudget reports whether an error is that of a budget, and not just of a share of it.
func IsWholeBudget(err error) bool { return errors.Is(err, ErrBudget) && !errors.Is(err, ErrShare) }

// allowance holds a client to its share.
type allowance struct {
	Share

	mu   sync.Mutex
	sent int
}

// take counts a request, unless the share is used up.
func (a *allowance) take() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	isSpent := a.MaxRequests > 0 && a.sent >= a.MaxRequests
	isOver := !a.Until.IsZero() && a.sent >= a.MinRequests && time.Now().After(a.Until)
	if isSpent || isOver {
		return ErrShare
	}
	a.sent++
	return nil
}

// giveBack undoes a take, for a request that was not sent after all.
func (a *allowance) giveBack() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sent--
}

func (a *allowance) requestsSent() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sent
}

func (a *allowance) requestsLeft() int {
	if a.MaxRequests <= 0 {
		return math.MaxInt
	}
	return a.MaxRequests - a.requestsSent()
}
