// Put this on an empty object. With no URL it plays alone.

using UnityEngine;

namespace Tickloom.Sample
{
    public sealed class OrbitPlayer : MonoBehaviour
    {
        [Tooltip("What `tickloom relay` printed")]
        public string url = "";

        private readonly Orbit game = new Orbit();
        private Session<Thrust, None> session;
        private sbyte sent;

        private void OnEnable()
        {
            Numerics.ManageFloatMode(true);
            var join = new Join { Room = "orbit", Setup = new Setup(seed: 7, players: 2), Rules = new Rules() };
            session = url.Length == 0 ? Session.Offline(game, join) : Session.Connect(game, url, join);
        }

        private void Update() => session.Update();

        private void OnGUI()
        {
            var thrust = (sbyte)GUI.HorizontalSlider(new Rect(20, 50, 300, 30), sent, -100, 100);
            if (thrust != sent && !session.Status.IsOver)
            {
                session.Submit(new Thrust { Percent = sent = thrust });
            }
            GUI.Label(new Rect(20, 20, 600, 30), session.Failure ?? session.Status.Phase.ToString());
            if (session.TryGetState(out ReadOnlyState state))
            {
                foreach (Moon moon in state.Get(game.Moons))
                {
                    var place = new Vector2(170, 240) + (new Vector2((float)(double)moon.X, (float)(double)moon.Y) * 120);
                    GUI.Box(new Rect(place, new Vector2(30, 30)), moon.Laps.ToString());
                }
            }
        }

        private void OnDisable() => session?.Close();
    }
}
