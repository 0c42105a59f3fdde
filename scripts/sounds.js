// Synthesises the alert sounds as 16-bit mono WAV files, which every system's player takes.
import { mkdirSync, writeFileSync } from 'node:fs';

const RATE = 22_050;
const ATTACK = 0.005;
const LOUDNESS = 0.3;

/** A note is [start, length] in seconds, and a pitch. Rhythm tells the two apart as well as pitch does. */
const SOUNDS = {
  blocked: [
    [0, 0.12, 880],
    [0.14, 0.12, 880],
    [0.28, 0.25, 1175],
  ],
  finished: [
    [0, 0.35, 659],
    [0.16, 0.45, 523],
  ],
};

function bell([start, length, pitch], time) {
  const age = time - start;
  if (age < 0 || age > length) return 0;
  const phase = 2 * Math.PI * pitch * age;
  return Math.min(1, age / ATTACK) * (1 - age / length) ** 2 * (Math.sin(phase) + 0.25 * Math.sin(2 * phase));
}

function wav(notes) {
  const samples = Math.ceil(RATE * Math.max(...notes.map(([start, length]) => start + length)));
  const file = Buffer.alloc(44 + 2 * samples);
  file.write('RIFF', 0);
  file.writeUInt32LE(file.length - 8, 4);
  file.write('WAVEfmt ', 8);
  file.writeUInt32LE(16, 16); // The format's length
  file.writeUInt16LE(1, 20); // PCM
  file.writeUInt16LE(1, 22); // Channels
  file.writeUInt32LE(RATE, 24);
  file.writeUInt32LE(2 * RATE, 28); // Bytes a second
  file.writeUInt16LE(2, 32); // Bytes a sample
  file.writeUInt16LE(16, 34); // Bits a sample
  file.write('data', 36);
  file.writeUInt32LE(2 * samples, 40);
  for (let index = 0; index < samples; index++) {
    const level = notes.reduce((sum, note) => sum + bell(note, index / RATE), 0);
    file.writeInt16LE(Math.round(level * LOUDNESS * 0x7fff), 44 + 2 * index);
  }
  return file;
}

export function writeSounds() {
  mkdirSync('dist/sounds', { recursive: true });
  for (const [name, notes] of Object.entries(SOUNDS)) writeFileSync(`dist/sounds/${name}.wav`, wav(notes));
}
