package task

import "time"

// Record is how a task has fared.
type Record struct {
	Success    int64 // the run that succeeded, unless one has failed since
	Attention  int64 // the run that needs the user and is not dealt with, unless one has succeeded since
	Failures   int   // in a row
	Outcome    string
	NotifiedAt Time
	Usual      time.Duration // how long a success tends to take
}
