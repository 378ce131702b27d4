import '../styles'
import '../core/no-eval'
import { mount } from 'svelte'
import { line } from './line.svelte'
import Watch from './Watch.svelte'

line.open()
mount(Watch, { target: document.body })
