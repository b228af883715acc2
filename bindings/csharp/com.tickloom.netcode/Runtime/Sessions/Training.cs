// The training mode of an offline session.

using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Saved frames, slow motion, rewinding and a dummy. Frames and recordings each have 16 slots.</summary>
    public sealed class Training
    {
        private readonly Handle session;

        internal Training(Handle session) => this.session = session;

        /// <summary>Keeps the frame that is on the screen. Returns false before the start.</summary>
        public bool Save(uint slot = 0) => session.Bridge.Check(Native.tickloom_training_save(session, slot));

        /// <summary>Goes on from a saved frame. Submit the buttons that are held again.</summary>
        public void Load(uint slot = 0) => GoBack(Native.tickloom_training_load(session, slot));

        /// <summary>Goes back by some ticks, of the last 10 s since the first use of these controls.</summary>
        public void Rewind(uint ticks) => GoBack(Native.tickloom_training_rewind(session, ticks));

        /// <summary>Sets the speed, in percent. At 0 the match is frozen.</summary>
        public void SetSpeed(uint percent) => session.Bridge.Check(Native.tickloom_training_set_speed(session, percent));

        /// <summary>Freezes the match, and has the next update run one tick.</summary>
        public void Step() => session.Bridge.Check(Native.tickloom_training_step(session));

        /// <summary>Begins to record the commands of one seat.</summary>
        public void StartRecording(int player) => session.Bridge.Check(Native.tickloom_training_start_recording(session, Native.Seat(player)));

        /// <summary>Ends the recording, and keeps it. Returns false if none was begun.</summary>
        public bool StopRecording(uint slot = 0) => session.Bridge.Check(Native.tickloom_training_stop_recording(session, slot));

        /// <summary>Has a seat repeat a recording, tick for tick.</summary>
        public void Play(int player, uint slot = 0) => session.Bridge.Check(Native.tickloom_training_play(session, Native.Seat(player), slot));

        /// <summary>Ends what <see cref="Play"/> began.</summary>
        public void StopPlaying() => session.Bridge.Check(Native.tickloom_training_stop_playing(session));

        private void GoBack(uint code)
        {
            session.Bridge.Generation++;
            session.Bridge.Check(code);
        }
    }
}
