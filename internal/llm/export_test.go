package llm

import (
	"context"
	"time"
)

// SetSleep replaces the wait between tries.
func (c *Client) SetSleep(f func(context.Context, time.Duration) error) { c.sleep = f }
