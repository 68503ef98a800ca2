import { STATUS } from '../../gremlin/frame.ts';
import type { Frame } from '../../gremlin/frame.ts';
import { basicOfSasl } from '../../gremlin/sasl.ts';
import { Bell } from '../../runtime/bell.ts';
import { bounds } from '../bounds.ts';
import { Rejection } from './pending-request.ts';

/**
 * What one client has answered to SASL challenges. A driver expects one challenge on a connection, so a
 * PLAIN answer is kept, for this client's other links alone. Other mechanisms cannot be replayed.
 */
export class Credentials {
  /** False once the client has used a mechanism other than PLAIN. */
  replayable = true;
  readonly #send: (challenge: Frame) => void;
  readonly #left: AbortSignal;
  readonly #header: string | undefined;
  readonly #answered = new Bell();
  #plain: string | undefined;
  #heard: string | undefined;
  #asking: Promise<string> | undefined;

  /** `header` is the Authorization of the client's handshake. */
  constructor(send: (challenge: Frame) => void, header: string | undefined, left: AbortSignal) {
    this.#send = send;
    this.#header = header;
    this.#left = left;
  }

  get asking(): boolean {
    return this.#asking !== undefined;
  }

  get known(): boolean {
    return this.#plain !== undefined;
  }

  /** For questions to the engine over HTTP. */
  get authorization(): string | undefined {
    return this.#plain === undefined ? this.#header : basicOfSasl(this.#plain);
  }

  async answer(challenge: Frame): Promise<string> {
    if (this.#plain !== undefined) return this.#plain;
    if (this.#asking) return this.#asking;
    this.#heard = undefined;
    this.#asking = this.#await().finally(() => (this.#asking = undefined));
    this.#send(challenge);
    return this.#asking;
  }

  hear(sasl: string): void {
    this.#heard = sasl;
    this.#answered.ring();
  }

  /** The engine has refused them, so the client's next request is challenged again. */
  forget(): void {
    this.#plain = undefined;
  }

  async #await(): Promise<string> {
    const sasl = await this.#answered.until(() => this.#heard, bounds.checkMs, this.#left);
    if (sasl === undefined) {
      const message = `The server asks for credentials, and none came within ${bounds.checkMs / 1000} s.`;
      throw new Rejection(STATUS.unauthorized, message);
    }
    this.replayable &&= basicOfSasl(sasl) !== undefined;
    if (this.replayable) this.#plain = sasl;
    return sasl;
  }
}
