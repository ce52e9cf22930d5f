package ops

// RunAttach is for a caller on this machine that has a terminal.
var RunAttach = define[RunRef, Session]("run.attach", "Take an agent's run over: end its round, and give the process that opens its session. This is for errand attach.")

// Session is the round that the caller is to run. If it does not, the run soon goes on without it.
type Session struct {
	Run    int64    `json:"run"`
	Round  string   `json:"round"` // the round's folder
	Folder string   `json:"folder"`
	Argv   []string `json:"argv"`
	Env    []string `json:"env"`
	Watch  string   `json:"watch"`
}
