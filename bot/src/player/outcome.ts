import type { FailureCode } from '../rules/constants.ts'

export interface Report {
  message: string
  data?: Record<string, unknown>
}

export interface Outcome extends Report {
  code: FailureCode | 'ok'
}

export interface GameEvent extends Report {
  kind: string
}

/** Ends a tool call with an expected outcome. Any other error is a fault of ours, and ends the episode. */
export class Failure extends Error {
  readonly code: FailureCode
  readonly data: Report['data']

  constructor(code: FailureCode, message: string, data?: Report['data']) {
    super(message)
    this.code = code
    this.data = data
  }
}

/** Runs `work`, and gives false where it fails with one of `codes`. */
export async function attempt(work: Promise<unknown>, ...codes: FailureCode[]): Promise<boolean> {
  try {
    await work
    return true
  } catch (error) {
    if (error instanceof Failure && codes.includes(error.code)) return false
    throw error
  }
}
