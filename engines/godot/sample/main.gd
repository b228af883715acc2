extends Node2D
## The menu, the lobby, the keys and the score.

const RESULTS: Array[String] = ["Blue wins", "Orange wins", "No winner"]

var _sent: Vector2
var _is_offline: bool = false
var _dice: TickloomRng = TickloomRng.seeded(1)

@onready var _session: TickloomSession = $Session
@onready var _score: Label = %Score
@onready var _news: Label = %News
@onready var _card: Control = %Card
@onready var _menu: Control = %Menu
@onready var _url: LineEdit = %Url
@onready var _ready_button: Button = %Ready
@onready var _rematch: Button = %Rematch
@onready var _leave: Button = %Leave


func _process(_delta: float) -> void:
	var status: StringName = _session.status()
	var pucks: Pucks = _session.state()
	_menu.visible = status in [&"idle", &"failed"]
	_card.visible = status not in [&"playing", &"catching_up", &"waiting"]
	_ready_button.visible = status == &"lobby"
	_rematch.visible = _session.can_rematch()
	_leave.visible = not _menu.visible
	_news.text = _describe(status)
	_score.text = "Arrow keys skate. Knock the pucks into the other goal."
	if pucks != null:
		var left: int = ceili(Pucks.SECONDS - float(_session.tick()) / Pucks.TICK_RATE)
		_score.text = "%d  :  %d      %d s" % [pucks.skaters[0].score, pucks.skaters[1].score, left]
	for seconds: float in _session.absences().values():
		_score.text += "      The other player is away, for %d s more at most" % seconds
	if pucks != null and not _card.visible and not _session.hears_relay():
		_score.text += "      Reconnecting…"


func _notification(what: int) -> void:
	if what == NOTIFICATION_WM_CLOSE_REQUEST:
		_session.leave()


func _give_commands() -> void:
	var pucks: Pucks = _session.state()
	if pucks == null:
		_sent = Vector2.ZERO
		return
	var heading: Vector2 = Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	if heading != _sent and _session.submit(heading):
		_sent = heading
	if _is_offline and _session.tick() % 8 == 0:
		_session.submit_as(1, pucks._bot(1, _dice))


func _play(is_offline: bool) -> void:
	_is_offline = is_offline
	_session.use_lobby = not is_offline
	if is_offline:
		_session.play_offline()
	else:
		_session.join(_url.text)


func _describe(status: StringName) -> String:
	var lines: PackedStringArray = []
	match status:
		&"idle":
			lines.append("Pucks")
		&"failed":
			lines.append(_session.last_error())
		&"lobby":
			lines.append("Lobby")
			for it: Dictionary in _session.participants():
				var you: String = " (you)" if it.player == _session.player() else ""
				var standing: String = "ready" if it.is_ready else "not ready"
				lines.append("%s%s: %s" % [["Blue", "Orange"][it.player], you, standing])
		&"ended":
			var ranks: PackedByteArray = _session.result()["ranks"]
			var winner: int = ranks.find(1) if ranks.count(1) == 1 else 2
			lines.append(RESULTS[winner])
		_:
			lines.append(status.capitalize())
	return "\n".join(lines)
