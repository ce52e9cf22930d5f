package engine

import (
	"context"
	"time"

	"errand/core/engine/sleep"
	"errand/core/machine"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/power"
	"errand/core/task"
)

// Machine is the computer's power and network. machine.System is the real one.
type Machine interface {
	// Watch reports until ctx ends, beginning with the supply.
	Watch(ctx context.Context, to machine.Events)
	// KeepAwake holds off idle sleep until release is called. Neither call blocks.
	KeepAwake() (release func())
	// AwaitNetwork returns once there is one, or ctx ends.
	AwaitNetwork(ctx context.Context)
}

// supplyPatience bounds how long the first agents wait to learn of the battery.
const supplyPatience = 3 * time.Second

// wakefulness is what the engine has asked of the machine. All but supplyKnown is under the lock.
type wakefulness struct {
	release     func()         // of the hold that the runs need, if they do
	refusal     message.Phrase // the system's answer, if it will not stay awake
	dueTonight  bool
	supplyKnown chan struct{}
	network     context.Context // done unless the network is being waited for
	stopWaiting context.CancelFunc
}

func newWakefulness() wakefulness {
	a := wakefulness{supplyKnown: make(chan struct{})}
	a.network, a.stopWaiting = context.WithCancel(context.Background())
	a.stopWaiting()
	return a
}

// watchMachine turns what the machine reports into changes. One that fails shows in the status.
func (e *Engine) watchMachine() {
	known := false
	shown := func(set func()) {
		e.mu.Lock()
		set()
		e.mu.Unlock()
		e.Tick()
		e.Changed.Tick()
	}
	e.Machine.Watch(e.ctx, machine.Events{
		Supply: func(supply power.Supply) {
			if shown(func() { e.memory.Supply = supply }); !known {
				known = true
				close(e.awake.supplyKnown)
			}
		},
		Refused: func(why message.Phrase) { shown(func() { e.awake.refusal = why }) },
		Woke:    func() { _ = e.Do(func(c *Change) error { sleep.AwaitNetwork(c); return nil }) },
	})
}

func (e *Engine) awaitSupply() {
	select {
	case <-e.awake.supplyKnown:
	case <-time.After(supplyPatience):
	case <-e.ctx.Done():
	}
}

// followWork keeps the machine awake for as long as package power says.
func (e *Engine) followWork(now task.Time, zone *time.Location) {
	work, a := sleep.Work(e.memory, now, zone), &e.awake
	wanted, held := work.Awake(), a.release != nil
	if wanted && !held {
		a.release = e.Machine.KeepAwake()
	} else if held && !wanted {
		a.release()
		a.release = nil
	}
	if due := work.DueTonight(); due != a.dueTonight || wanted != held { // time alone can change the outlook
		a.dueTonight = due
		e.Changed.Tick()
	}
}

// stayUp is for work that is no run: a poll, or the merge queue.
func (e *Engine) stayUp() (done func()) {
	if !e.Settings().KeepAwake {
		return func() {}
	}
	return e.Machine.KeepAwake()
}

// awaitNetwork lets agents go once the machine has a network again. A new wait replaces the last.
func (e *Engine) awaitNetwork() {
	ctx, stop := context.WithTimeout(e.ctx, power.NetworkPatience)
	earlier := e.awake.stopWaiting
	e.awake.network, e.awake.stopWaiting = ctx, stop
	earlier()
	e.Changed.Tick()
	e.workers.Go(func() {
		e.Machine.AwaitNetwork(ctx)
		e.mu.Lock()
		if e.awake.network == ctx {
			e.memory.NetworkBy = 0
		}
		e.mu.Unlock()
		stop()
		e.Tick()
		e.Changed.Tick()
	})
}

// untilOnline returns at once, unless the machine has just woken.
func (e *Engine) untilOnline() {
	for {
		e.mu.Lock()
		wait := e.awake.network
		e.mu.Unlock()
		if wait.Err() != nil {
			return
		}
		<-wait.Done()
	}
}

// Slept is the time that work has lost to sleep which ended between two times, or nil.
func (e *Engine) Slept(since, until task.Time) *ops.Slept {
	e.mu.Lock()
	unnoticed := sleep.Overslept(e.memory, until)
	e.mu.Unlock()
	if unnoticed { // whoever has just opened the lid may ask before the timer fires
		e.Tick()
		until = task.At(e.Now())
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.memory.Losses.Between(since, until, e.Zone())
}

// justWoke is true from the machine's waking, even if no pass has noticed that yet, until it has a network.
func (e *Engine) justWoke() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := task.At(e.Now())
	return e.memory.NetworkBy > now || sleep.Overslept(e.memory, now)
}
